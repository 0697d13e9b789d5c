/* Runs a small network on a device of the host's own, and on the CPU, and compares the two. */
#include "npu.h"

#include <math.h>
#include <stdio.h>

static const char text[] = "inputs: {x: {type: f32, shape: [N, 256]}}\n"
                           "nodes:\n"
                           "  w1: sin(reshape(range(0, 65536), [256, 256])) / 16\n"
                           "  w2: cos(reshape(range(0, 4096), [256, 16])) / 4\n"
                           "  hidden: relu(matmul(x, w1) + 0.1)\n"
                           "  scores: tanh(matmul(hidden, w2))\n"
                           "  choices: softmax(scores)\n"
                           "outputs: [choices]\n";

static bool print_partitions(neap_pipeline *pipeline, neap_error *error)
{
    neap_partitions *list = NULL;
    if (neap_pipeline_partitions(pipeline, &list, error) != NEAP_OK) {
        return false;
    }
    const neap_partition *partition = NULL;
    for (size_t i = 0; (partition = neap_partitions_at(list, i)); i++) {
        printf("%s:", partition->device->name);
        for (size_t k = 0; k < partition->node_count; k++) {
            printf(" %s", partition->nodes[k]->operation);
        }
        printf("\n");
    }
    neap_partitions_release(list);
    return true;
}

static bool run_on(neap_graph *graph, const char *device, neap_tensor *x, neap_tensor **y,
                   neap_error *error)
{
    const neap_compile_options options = {sizeof options, .device = device};
    neap_pipeline *pipeline = NULL;
    const bool ran = !neap_pipeline_create(graph, &options, &pipeline, error) &&
                     !neap_pipeline_run(pipeline, &x, y, error) &&
                     print_partitions(pipeline, error);
    neap_pipeline_release(pipeline);
    return ran;
}

int main(void)
{
    const neap_backend npu = npu_backend();
    neap_error error;
    neap_context *context = NULL;
    neap_graph *graph = NULL;
    neap_tensor *x = NULL, *on_npu = NULL, *on_cpu = NULL;
    bool failed = neap_context_create(NULL, &context, &error) ||
                  neap_backend_define(context, &npu, &error) ||
                  neap_graph_parse_yaml(context, text, sizeof text - 1, NULL, &graph, &error) ||
                  neap_tensor_create(context, &(neap_spec){NEAP_F32, 2, {128, 256}}, &x, &error);
    for (int64_t i = 0; !failed && i < neap_tensor_count(x); i++) {
        failed = neap_tensor_set_float(x, i, (double)(i % 37) / 18 - 1, &error);
    }
    failed = failed || !run_on(graph, "npu", x, &on_npu, &error) ||
             !run_on(graph, "cpu", x, &on_cpu, &error);
    int64_t agreeing = 0;
    for (int64_t i = 0; !failed && i < neap_tensor_count(on_cpu); i++) {
        agreeing +=
            fabs(neap_tensor_get_float(on_npu, i) - neap_tensor_get_float(on_cpu, i)) < 1e-6;
    }
    if (failed) {
        (void)fprintf(stderr, "%s\n", error.message);
    } else {
        printf("%d of %d results agree with the CPU's\n", (int)agreeing,
               (int)neap_tensor_count(on_cpu));
    }
    neap_tensor_release(on_cpu);
    neap_tensor_release(on_npu);
    neap_tensor_release(x);
    neap_graph_release(graph);
    neap_context_release(context);
    return failed;
}
