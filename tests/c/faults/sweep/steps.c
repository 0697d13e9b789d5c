/* The steps that most scenarios take. */
#include "scenarios.h"

#include <string.h>

neap_context *open_context(neap_context_options options)
{
    neap_error error;
    neap_context *context = NULL;
    options.size = sizeof options;
    options.threads = options.threads ? options.threads : 1;
    options.ignore_environment = true;
    options.allocator = &failing_allocator;
    options.tuning = &(neap_tuning){sizeof(neap_tuning), .thread_cycles = 1};
    TRY(neap_context_create(&options, &context, &error));
    return context;
}

neap_graph *parse_graph(neap_context *context, const char *text)
{
    neap_error error;
    neap_graph *graph = NULL;
    TRY(neap_graph_parse_yaml(context, text, strlen(text), "t.yaml", &graph, &error));
    return graph;
}

neap_pipeline *compile_graph(neap_graph *graph, neap_compile_options options)
{
    neap_error error;
    neap_pipeline *pipeline = NULL;
    options.size = sizeof options;
    TRY(neap_pipeline_create(graph, &options, &pipeline, &error));
    neap_graph_release(graph);
    return pipeline;
}

neap_tensor *sample(neap_context *context, neap_spec spec)
{
    neap_error error;
    neap_tensor *tensor = NULL;
    TRY(neap_tensor_create(context, &spec, &tensor, &error));
    const int most = spec.type == NEAP_BOOL || spec.type == NEAP_I64 ? 1 : 100;
    uint64_t seed = 1;
    for (int64_t i = 0; i < neap_tensor_count(tensor); i++) {
        double value = neap_type_is_float(spec.type) ? 2 * random_unit(&seed) - 1
                                                     : (double)random_between(&seed, 0, most);
        assert_ok(neap_tensor_set_float(tensor, i, value, &error));
    }
    return tensor;
}

void run_and_note(neap_pipeline *pipeline, neap_spec input)
{
    neap_error error;
    neap_tensor *x = sample(neap_pipeline_context(pipeline), input);
    neap_tensor *outputs[16] = {0};
    TRY(neap_pipeline_run(pipeline, &x, outputs, &error));
    for (size_t i = 0; i < neap_pipeline_port_count(pipeline, NEAP_OUTPUTS); i++) {
        note_tensor(&outputs[i]);
    }
    neap_tensor_release(x);
}

void compile_and_note(neap_graph *graph, neap_spec input)
{
    neap_pipeline *pipeline = compile_graph(graph, (neap_compile_options){0});
    run_and_note(pipeline, input);
    neap_pipeline_release(pipeline);
}
