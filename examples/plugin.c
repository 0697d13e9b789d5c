/* Gives YAML two operations of the host's own. usage: plugin NUMBER... */
#include <neap/plugin.h>
#include <stdio.h>
#include <stdlib.h>

static const char text[] = "inputs: {x: {type: f32, shape: [N]}}\n"
                           "nodes: {y: 'running_peak(cube(x), decay=0.5)'}\n"
                           "outputs: [y]\n";

/* Made of other operations, so it fuses with its neighbours. */
static neap_status build_cube(const neap_call *call, neap_graph *graph, const neap_value **results,
                              neap_error *error)
{
    neap_arg args[] = {call->args[0], neap_arg_int(3)};
    neap_values made;
    neap_status status = neap_graph_add(graph, "pow", args, 2, call->site, &made, error);
    results[0] = status == NEAP_OK ? made.items[0] : NULL;
    return status;
}

/* Plain C on whole tensors. Without a shape rule, the result is like the operand. */
static neap_status run_peak(const neap_call *call, neap_tensor *const *operands,
                            neap_tensor *const *results, neap_error *error)
{
    if (neap_tensor_spec(operands[0])->type != NEAP_F32) {
        return neap_error_set(error, NEAP_ERROR_TYPE, NULL, "it takes f32");
    }
    const float *x = neap_tensor_data(operands[0]);
    float *y = neap_tensor_edit(results[0]);
    float peak = 0;
    for (int64_t i = 0; i < neap_tensor_count(operands[0]); i++) {
        peak *= (float)call->args[1].as.number;
        y[i] = peak = x[i] > peak ? x[i] : peak;
    }
    return NEAP_OK;
}

static const neap_parameter parameters[] = {{"x", NEAP_OPERAND},
                                            {"decay", NEAP_ATTRIBUTE_FLOAT, "1"}};
static const neap_definition cube = {sizeof cube, "cube", .parameters = parameters,
                                     .parameter_count = 1, .build = build_cube};
static const neap_definition running_peak = {sizeof running_peak, "running_peak",
                                             .parameters = parameters, .parameter_count = 2,
                                             .run = run_peak};

int main(int argc, char **argv)
{
    neap_error error;
    neap_context *context = NULL;
    neap_graph *graph = NULL;
    neap_pipeline *pipeline = NULL;
    neap_tensor *x = NULL;
    neap_tensor *y = NULL;
    bool failed = neap_context_create(NULL, &context, &error) ||
                  neap_operation_define(context, &cube, NULL, &error) ||
                  neap_operation_define(context, &running_peak, NULL, &error) ||
                  neap_graph_parse_yaml(context, text, sizeof text - 1, NULL, &graph, &error) ||
                  neap_pipeline_create(graph, NULL, &pipeline, &error) ||
                  neap_tensor_create(context, &(neap_spec){NEAP_F32, 1, {argc - 1}}, &x, &error);
    for (int i = 1; !failed && i < argc; i++) {
        failed = neap_tensor_set_float(x, i - 1, strtod(argv[i], NULL), &error);
    }
    failed = failed || neap_pipeline_run(pipeline, &x, &y, &error);
    char shown[NEAP_TENSOR_TEXT];
    (void)fprintf(failed ? stderr : stdout, "%s\n",
                  failed ? error.message : neap_tensor_format(y, shown, sizeof shown));
    neap_tensor_release(y);
    neap_tensor_release(x);
    neap_pipeline_release(pipeline);
    neap_graph_release(graph);
    neap_context_release(context);
    return failed;
}
