/* Random graphs over two devices and the CPU, with their tensors in random places. */
#include "lazy/lazy_device.h"

#include <stdlib.h>
#include <string.h>

enum { GRAPHS = 16, NODES = 9, PORTS = 2, RUNS = 3 };

#define SPEC "f32[192, 192]"

static const char *const places[] = {"cpu", "one", "two"};

static void append_name(long_text *text, int64_t index)
{
    static const char *const sources[] = {"x0", "x1", "kept"};
    if (index < 3) {
        append(text, "%s", sources[index]);
    } else {
        append(text, "n%d", (int)index - 3);
    }
}

/* Each '$' is an earlier value. Only the long chains of tanh repay a copy. */
static char *random_text(uint64_t *seed)
{
    static const char *const forms[] = {"tanh(tanh(tanh($ + $)))",
                                        "tanh(tanh(tanh($ * $)))",
                                        "tanh(tanh(tanh($ * gain)))",
                                        "$ + $[0:1]",
                                        "min($, $)",
                                        "transpose($)",
                                        "concat([$[0:92], $[92:]], 0)",
                                        "$"};
    long_text text = {0};
    append(&text, "inputs: {x0: {type: f32}, x1: {type: f32}}\nparams: {gain: 1.5}\nnodes:\n");
    for (int node = 0; node < NODES; node++) {
        append(&text, "  n%d: \"", node);
        for (const char *c = forms[random_between(seed, 0, 10) % 8]; *c; c++) {
            if (*c == '$') {
                append_name(&text, random_between(seed, node / 2, node + 2));
            } else {
                append(&text, "%c", *c);
            }
        }
        append(&text, "\"\n");
    }
    append(&text, "state: {kept: {type: f32, shape: [192, 192], init: 0.5, next: n%d}}\n",
           (int)random_between(seed, 0, NODES - 1));
    append(&text, "outputs: {y0: n%d, y1: n%d}\n", NODES - 1,
           (int)random_between(seed, 0, NODES - 1));
    return text.chars;
}

static void compare_run(neap_pipeline *plain, neap_pipeline *divided, uint64_t *seed)
{
    neap_context *context = neap_pipeline_context(divided);
    neap_error error;
    neap_tensor *inputs[PORTS], *outputs[PORTS] = {0};
    const neap_arg given[] = {RANDOM(SPEC, -1, 1), RANDOM(SPEC, -2, 1)};
    const op_results expected = run_on(plain, given, PORTS);
    for (int i = 0; i < PORTS; i++) {
        inputs[i] = moved_to(context, places[random_between(seed, 0, 2)], given[i]).as.tensor;
    }
    for (int i = 0; i < PORTS; i++) {
        const int64_t place = random_between(seed, 0, 5);
        if (place < 3) {
            outputs[i] = moved_to(context, places[place], TENSOR(SPEC, 9)).as.tensor;
        } else if (place < 5) {
            outputs[i] = neap_tensor_retain(inputs[1 - i]);
        }
    }
    assert_ok(neap_pipeline_run(divided, inputs, outputs, &error));
    for (int i = 0; i < PORTS; i++) {
        neap_arg elsewhere =
            moved_to(context, places[random_between(seed, 0, 2)], neap_arg_tensor(outputs[i]));
        assert_tensor(elsewhere, 1e-4, expected.items[i]);
        neap_tensor_release(elsewhere.as.tensor);
        neap_tensor_release(outputs[i]);
        neap_tensor_release(inputs[i]);
    }
}

static void divided_graphs_agree_with_the_cpu(void **state)
{
    (void)state;
    const char *asked = getenv("NEAP_RANDOM_GRAPHS");
    const uint64_t count = asked ? strtoull(asked, NULL, 10) : GRAPHS;
    lazy_device one = {"one", "add|tanh", 2}, two = {"two", "mul|tanh", 1};
    neap_context *context = context_with((neap_context_options){.threads = 2});
    add_lazy_device(context, &one);
    add_lazy_device(context, &two);
    uint64_t divided_count = 0;
    for (uint64_t graph = 1; graph <= count; graph++) {
        uint64_t seed = graph;
        char *text = random_text(&seed);
        const char *const devices[] = {"one", "two", "one,two"};
        neap_pipeline *plain = pipeline_on(context, text);
        neap_pipeline *divided =
            compiled_in(context, (neap_compile_options){.device = devices[graph % 3]}, text);
        for (int run = 0; run < RUNS; run++) {
            compare_run(plain, divided, &seed);
        }
        assert_float_equal(first_state(divided), first_state(plain), 1e-4);
        divided_count += strchr(partitions_of(divided), '|') != NULL;
        neap_pipeline_release(divided);
        neap_pipeline_release(plain);
        free(text);
    }
    assert_true(divided_count >= count / 2);
    neap_context_release(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(divided_graphs_agree_with_the_cpu)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
