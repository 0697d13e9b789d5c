/* Graphs that run wholly on a GPU. Each is the state of one test. */
#ifndef TESTS_DEVICES_STAND_IN_WORKLOADS_H
#define TESTS_DEVICES_STAND_IN_WORKLOADS_H

#include "control.h"
#include "support/gpu_runs.h"

enum { MOST_PORTS = 24 };

typedef struct workload {
    const char *path; /* a relative one is in the test data */
    const char *inputs[MOST_PORTS];
} workload;

#define WORKLOAD(function, name, path, ...)                         \
    {                                                               \
        name, function, stand_in_reset, stand_in_check, &(workload) \
        {                                                           \
            path,                                                   \
            {                                                       \
                __VA_ARGS__                                         \
            }                                                       \
        }                                                           \
    }

#define WORKLOADS(function, image)                                                            \
    WORKLOAD(function, "unsharp mask", NEAP_SOURCE_DIR "/examples/unsharp.yaml", image),      \
        WORKLOAD(function, "edges", NEAP_SOURCE_DIR "/bench/graphs/edges.yaml", image),       \
        WORKLOAD(function, "particles", NEAP_SOURCE_DIR "/bench/graphs/particles.yaml",       \
                 "f32[10000, 3]", "f32[10000, 3]"),                                           \
        WORKLOAD(function, "policy", "models/lander-policy.onnx", "f32[64, 162]", "f32[64]"), \
        WORKLOAD(function, "primitives", NEAP_SOURCE_DIR "/tests/c/devices/primitives.yaml",  \
                 "u8[9, 40, 3]", "f32[36, 300]", "f32[1, 4, 9, 9]", "f32[8, 4, 3, 3]",        \
                 "i8[4, 4, 3, 3]", "f32[3, 2, 4]", "f32[1, 12, 4]")

static inline void random_inputs(const workload *w, neap_tensor **inputs)
{
    for (size_t i = 0; w->inputs[i]; i++) {
        const char kind = w->inputs[i][0];
        const double most = kind == 'f' ? 1 : 127;
        inputs[i] = RANDOM(w->inputs[i], kind == 'u' ? 0 : -most, most).as.tensor;
    }
}

/* Skips the test if there is no such device. The outputs are the CPU's, and hold no context. */
static inline void run_workload(const workload *w, const char *device, neap_tensor *const *inputs,
                                neap_tensor **outputs)
{
    neap_error error;
    neap_graph *graph = loaded_graph(w->path[0] == '/' ? w->path : test_data(w->path));
    neap_context *context = context_for("cpu");
    const neap_device *found;
    if (neap_device_find(context, device, &found, &error) != NEAP_OK) {
        print_message("%s\n", error.message);
        neap_context_release(context);
        neap_graph_release(graph);
        skip();
    }
    const neap_compile_options options = {sizeof options, context, device, .fallback = NEAP_OFF};
    neap_pipeline *pipeline;
    assert_ok(neap_pipeline_create(graph, &options, &pipeline, &error));
    neap_tensor *made[MOST_PORTS] = {0};
    assert_ok(neap_pipeline_run(pipeline, inputs, made, &error));
    for (size_t i = 0; made[i]; i++) {
        assert_ok(neap_tensor_to(op_context(), made[i], "cpu", &outputs[i], &error));
        adopt_tensor(outputs[i]);
        neap_tensor_release(made[i]);
    }
    neap_pipeline_release(pipeline);
    neap_graph_release(graph);
    neap_context_release(context);
}

#endif
