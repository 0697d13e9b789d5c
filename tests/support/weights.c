#include "support/weights.h"

neap_context *context_with_limits(size_t packed_bytes, size_t memory_limit)
{
    neap_error error;
    neap_context *context = NULL;
    neap_limits limits = {sizeof limits, .packed_bytes = packed_bytes};
    neap_context_options options = {sizeof options, 1, .memory_limit = memory_limit,
                                    .ignore_environment = true, .limits = &limits};
    assert_ok(neap_context_create(&options, &context, &error));
    return context;
}

static neap_tensor *filled_rows(neap_context *context, int64_t rows, float value)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    assert_ok(
        neap_tensor_create(context, &(neap_spec){NEAP_F32, 2, {rows, SIDE}}, &tensor, &error));
    float *elements = neap_tensor_edit(tensor);
    for (int64_t i = 0; i < rows * SIDE; i++) {
        elements[i] = value;
    }
    return tensor;
}

neap_tensor *filled_weights(neap_context *context, float value)
{
    return filled_rows(context, SIDE, value);
}

static neap_arg add_node(neap_graph *graph, const char *operation, neap_arg a, neap_arg b)
{
    neap_error error;
    neap_values results;
    assert_ok(neap_graph_add(graph, operation, ITEMS(neap_arg, a, b), NULL, &results, &error));
    return neap_arg_value(results.items[0]);
}

neap_graph *product_graph(neap_context *context, neap_tensor *w, const neap_arg *factor)
{
    neap_error error;
    neap_graph *graph = NULL;
    const neap_value *x = NULL;
    neap_pattern rows = {NEAP_TYPE_BIT(NEAP_F32), 2, {{NEAP_ANY_SIZE, "N"}, {SIDE}}};
    assert_ok(neap_graph_create(context, &graph, &error));
    assert_ok(neap_graph_input(graph, "x", &rows, NULL, &x, &error));
    neap_arg weights =
        factor ? add_node(graph, "mul", neap_arg_tensor(w), *factor) : neap_arg_tensor(w);
    neap_arg y = add_node(graph, "matmul", neap_arg_value(x), weights);
    assert_ok(neap_graph_output(graph, "y", y.as.value, NULL, &error));
    return graph;
}

neap_pipeline *planned(neap_graph *graph)
{
    neap_error error;
    neap_pipeline *pipeline = NULL;
    assert_ok(neap_pipeline_create(graph, NULL, &pipeline, &error));
    assert_ok(neap_pipeline_prepare(pipeline, &(neap_spec){NEAP_F32, 2, {1, SIDE}}, NULL, &error));
    return pipeline;
}

double column_sum(neap_pipeline *pipeline, int64_t rows)
{
    neap_error error;
    neap_tensor *x = filled_rows(neap_pipeline_context(pipeline), rows, 1), *y = NULL;
    assert_ok(neap_pipeline_run(pipeline, &x, &y, &error));
    double sum = neap_tensor_get_float(y, (rows - 1) * SIDE);
    neap_tensor_release(x);
    neap_tensor_release(y);
    return sum;
}

double column_sum_of(neap_graph *graph)
{
    neap_pipeline *pipeline = planned(graph);
    double sum = column_sum(pipeline, 1);
    neap_pipeline_release(pipeline);
    return sum;
}

neap_cache_stats cache_of(const neap_context *context)
{
    neap_error error;
    neap_cache_stats stats = {sizeof stats};
    assert_ok(neap_cache_describe(context, &stats, &error));
    return stats;
}
