#include "support/devices.h"

#include "support/contexts.h"
#include <neap/device.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PORTS = 256 };

static neap_error error;

const char *gpu_after(const char *name)
{
    static const char *const names[] = {"opencl:0", "cuda:0"};
    for (int i = !name ? 0 : name == names[0] ? 1 : 2; i < 2; i++) {
        const neap_device *device;
        if (neap_device_find(op_context(), names[i], &device, NULL) == NEAP_OK) {
            return names[i];
        }
    }
    if (!name) {
        skip();
    }
    return NULL;
}

neap_pipeline *pipeline_for(const char *device, const char *text)
{
    return compiled_in(op_context(), (neap_compile_options){.device = device, .fallback = NEAP_OFF},
                       text);
}

uint64_t builds_of(const char *device)
{
    const neap_device *found = NULL;
    neap_device_usage usage = {sizeof usage};
    assert_ok(neap_device_find(op_context(), device, &found, &error));
    neap_device_measure(found, &usage);
    return usage.builds;
}

const char *graph_of_expressions(const char *expressions, const neap_arg *inputs, size_t count)
{
    static long_text text;
    text.length = 0;
    append(&text, "inputs:\n");
    for (size_t i = 0; i < count; i++) {
        const neap_spec *spec = neap_tensor_spec(inputs[i].as.tensor);
        append(&text, "  %c: {type: %s}\n", (int)('a' + i), neap_type_name(spec->type));
    }
    append(&text, "nodes:\n");
    int outputs = 0;
    for (const char *at = expressions; *at; at += strspn(at, "; ")) {
        const int length = (int)strcspn(at, ";");
        append(&text, "  y%d: \"%.*s\"\n", outputs++, length, at);
        at += length;
    }
    append(&text, "outputs:\n");
    for (int i = 0; i < outputs; i++) {
        append(&text, "  - y%d\n", i);
    }
    return text.chars;
}

static void run_all(neap_pipeline *pipeline, const neap_arg *inputs, size_t count,
                    neap_tensor **made)
{
    neap_tensor *given[MOST_PORTS] = {0};
    assert_in_range(neap_pipeline_port_count(pipeline, NEAP_OUTPUTS), 1, MOST_PORTS);
    for (size_t i = 0; i < count; i++) {
        given[i] = inputs[i].as.tensor;
    }
    assert_ok(neap_pipeline_run(pipeline, given, made, &error));
}

void check_against_cpu(neap_pipeline *pipeline, const char *text, double tolerance,
                       const neap_arg *inputs, size_t count, const char *file, int line)
{
    neap_tensor *got[MOST_PORTS] = {0}, *expected[MOST_PORTS] = {0};
    neap_pipeline *reference = pipeline_for("cpu", text);
    run_all(reference, inputs, count, expected);
    neap_pipeline_release(reference);
    run_all(pipeline, inputs, count, got);
    assert_true(stats_of(pipeline).device_steps > 0);
    for (size_t i = 0; i < MOST_PORTS && got[i]; i++) {
        long_text place = {0};
        append(&place, "%s: output %s", file, neap_pipeline_port(pipeline, NEAP_OUTPUTS, i)->name);
        check_tensor(adopt_tensor(got[i]), tolerance, adopt_tensor(expected[i]), place.chars, line);
        free(place.chars);
    }
}

void check_gpus_agree(const char *expressions, double tolerance, const neap_arg *inputs,
                      size_t count, const char *file, int line)
{
    const char *text = graph_of_expressions(expressions, inputs, count);
    FOR_EACH_GPU(device)
    {
        neap_pipeline *pipeline = pipeline_for(device, text);
        check_against_cpu(pipeline, text, tolerance, inputs, count, file, line);
        neap_pipeline_release(pipeline);
    }
}
