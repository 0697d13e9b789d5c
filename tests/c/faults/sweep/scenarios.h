/* What the sweeps play. Each makes a context of its own, and works in a scratch folder. */
#ifndef TESTS_FAULTS_SCENARIOS_H
#define TESTS_FAULTS_SCENARIOS_H

#include "sweep.h"

#include "support/contexts.h"
#include "support/scratch.h"
#include <neap/media.h>

scenario building, yaml_files, yaml_mistakes, onnx_model, hosted_files, layers;
scenario shared_work, ranges, stream_state, jobs, immediate_operations, advisories, trials,
    profiles;
scenario accelerator, images, sounds, tensor_files, saved_graphs, tuning_files;

#define GRAPH_SCENARIOS building, yaml_files, yaml_mistakes, onnx_model, hosted_files, layers
#define PIPELINE_SCENARIOS \
    ranges, stream_state, jobs, immediate_operations, advisories, profiles, accelerator
#define FILE_SCENARIOS images, sounds, tensor_files, saved_graphs, tuning_files
#define SCENARIOS(...) ((scenario *const[]){__VA_ARGS__, NULL})

/* It allocates through failing_allocator, and shares even the least work among its threads. */
neap_context *open_context(neap_context_options options);

neap_graph *parse_graph(neap_context *context, const char *text);

/* Releases the graph. */
neap_pipeline *compile_graph(neap_graph *graph, neap_compile_options options);

/* The same small numbers whenever the spec is the same. */
neap_tensor *sample(neap_context *context, neap_spec spec);

/* Runs a pipeline with one input on such a sample, and notes all of its outputs. */
void run_and_note(neap_pipeline *pipeline, neap_spec input);

/* The same for a graph, which it releases. */
void compile_and_note(neap_graph *graph, neap_spec input);

#endif
