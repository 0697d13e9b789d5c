#include "support/gpu_runs.h"

neap_context *context_for(const char *device)
{
    return context_with((neap_context_options){.threads = 1, .device = device});
}

neap_pipeline *strict_pipeline(neap_context *context, const char *text)
{
    return compiled_in(context, (neap_compile_options){.fallback = NEAP_OFF}, text);
}

neap_status run_on_zeros(neap_pipeline *pipeline, int64_t count, neap_error *error)
{
    neap_tensor *x = NULL, *y = NULL;
    neap_status status = neap_tensor_create_on(neap_pipeline_context(pipeline), "cpu",
                                               &(neap_spec){NEAP_F32, 1, {count}}, &x, error);
    status = status ? status : neap_pipeline_run(pipeline, &x, &y, error);
    status = status ? status : neap_tensor_fetch(y, error);
    neap_tensor_release(x);
    neap_tensor_release(y);
    return status;
}

neap_status run_text_on_zeros(neap_context *context, const char *text, int64_t count,
                              neap_error *error)
{
    neap_pipeline *pipeline = strict_pipeline(context, text);
    const neap_status status = run_on_zeros(pipeline, count, error);
    neap_pipeline_release(pipeline);
    return status;
}
