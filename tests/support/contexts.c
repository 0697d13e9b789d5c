#include "support/contexts.h"

#include <string.h>

neap_context *context_with(neap_context_options options)
{
    neap_error error;
    neap_context *context = NULL;
    options.size = sizeof options;
    options.ignore_environment = true;
    assert_ok(neap_context_create(&options, &context, &error));
    return context;
}

neap_context *derived_from(neap_context *parent, neap_derive_options options)
{
    neap_error error;
    neap_context *context = NULL;
    options.size = sizeof options;
    assert_ok(neap_context_derive(parent, &options, &context, &error));
    return context;
}

void define_on(neap_context *context, neap_definition definition)
{
    neap_error error;
    definition.size = sizeof definition;
    assert_ok(neap_operation_define(context, &definition, NULL, &error));
}

neap_pipeline *compiled_in(neap_context *context, neap_compile_options options, const char *text)
{
    neap_error error;
    neap_graph *graph = NULL;
    neap_pipeline *pipeline = NULL;
    options.size = sizeof options;
    assert_ok(neap_graph_parse_yaml(context, text, strlen(text), "t.yaml", &graph, &error));
    assert_ok(neap_pipeline_create(graph, &options, &pipeline, &error));
    neap_graph_release(graph);
    return pipeline;
}

neap_pipeline *pipeline_on(neap_context *context, const char *text)
{
    return compiled_in(context, (neap_compile_options){0}, text);
}

double first_state(neap_pipeline *pipeline)
{
    neap_error error;
    neap_tensor *value = NULL;
    assert_ok(neap_pipeline_state(pipeline, 0, &value, &error));
    double first = neap_tensor_get_float(value, 0);
    neap_tensor_release(value);
    return first;
}
