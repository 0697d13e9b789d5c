#include "support/contexts.h"

neap_pipeline *pipeline_in(neap_context_options options, const char *text)
{
    neap_context *context = context_with(options);
    neap_pipeline *pipeline = pipeline_on(context, text);
    neap_context_release(context);
    return pipeline;
}

op_results run_on(neap_pipeline *pipeline, const neap_arg *inputs, size_t count)
{
    neap_tensor *given[MOST_OP_RESULTS] = {0};
    neap_tensor *made[MOST_OP_RESULTS] = {0};
    op_results results = {.count = neap_pipeline_port_count(pipeline, NEAP_OUTPUTS)};
    assert_true(count <= MOST_OP_RESULTS && results.count <= MOST_OP_RESULTS);
    for (size_t i = 0; i < count; i++) {
        given[i] = inputs[i].as.tensor;
    }
    neap_error error;
    assert_ok(neap_pipeline_run(pipeline, given, made, &error));
    for (size_t i = 0; i < results.count; i++) {
        results.items[i] = adopt_tensor(made[i]);
    }
    return results;
}

neap_status run_into(neap_pipeline *pipeline, neap_arg input, neap_arg output, neap_error *error)
{
    return neap_pipeline_run(pipeline, &input.as.tensor, &output.as.tensor, error);
}

neap_stats stats_of(neap_pipeline *pipeline)
{
    neap_error error;
    neap_stats stats = {sizeof stats};
    assert_ok(neap_pipeline_stats(pipeline, &stats, &error));
    return stats;
}

neap_arg vector_within(neap_arg tensor, int64_t first, int64_t count, int64_t stride)
{
    neap_spec spec = {neap_tensor_spec(tensor.as.tensor)->type, 1, {count}};
    int64_t size = (int64_t)neap_type_size(spec.type);
    neap_wrap_options options = {sizeof options, &(int64_t){stride * size}};
    neap_error error;
    neap_tensor *view = NULL;
    assert_ok(neap_tensor_wrap(op_context(), &spec,
                               (char *)neap_tensor_edit(tensor.as.tensor) + first * size, &options,
                               &view, &error));
    return adopt_tensor(view);
}
