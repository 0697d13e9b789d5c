/* A scenario that shares a graph between the CPU and the example's accelerator. */
#include "scenarios.h"

#include "npu.h"
#include "support/layers.h"

#define SHARED(last)                                                                        \
    "inputs: {x: {type: f32, shape: [N, 256]}}\nparams: {bias: 0.5}\n"                      \
    "constants: {w: {value: 0.004, type: f32, shape: [256, 256]}}\n"                        \
    "state: {h: {shape: [N, 256], next: a}}\nnodes: {a: 'tanh(matmul(x + h, w) + bias)'}\n" \
    "outputs: {y: '" last "(matmul(cum_sum(a), w))'}\n"

static void note_partitions(neap_pipeline *pipeline)
{
    neap_error error;
    neap_partitions *list = NULL;
    TRY(neap_pipeline_partitions(pipeline, &list, &error));
    assert_non_null(neap_partitions_at(list, 1));
    for (size_t i = 0; neap_partitions_at(list, i); i++) {
        note_text(neap_partitions_at(list, i)->device->name);
    }
    neap_partitions_release(list);
}

void accelerator(void)
{
    neap_error error;
    const neap_spec rows = SPEC(NEAP_F32, 32, 256);
    neap_context *context = open_context((neap_context_options){0});
    const neap_backend npu = npu_backend();
    TRY(neap_backend_define(context, &npu, &error));
    neap_pipeline *p = compile_graph(parse_graph(context, SHARED("softmax")),
                                     (neap_compile_options){.device = "npu"});
    TRY(neap_pipeline_prepare(p, &rows, NULL, &error));
    run_and_note(p, rows);
    note_partitions(p);

    neap_graph *next = parse_graph(context, SHARED("relu"));
    TRY(neap_pipeline_reload(p, next, &error));
    neap_tensor *given = sample(context, rows), *x = NULL, *y = NULL;
    TRY(neap_tensor_to(context, given, "npu", &x, &error));
    TRY(neap_tensor_create_on(context, "npu", &rows, &y, &error));
    TRY(neap_pipeline_run(p, &x, &y, &error));
    TRY(neap_tensor_fetch(y, &error));
    note_tensor(&y);
    neap_tensor_release(x);
    neap_tensor_release(given);
    neap_graph_release(next);
    neap_pipeline_release(p);
    neap_context_release(context);
}
