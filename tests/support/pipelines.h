/* Pipelines from YAML text. */
#ifndef TESTS_SUPPORT_PIPELINES_H
#define TESTS_SUPPORT_PIPELINES_H

#include "support/yaml_graphs.h"

/* In a context of its own, which ignores the environment. The text is called "t.yaml". */
neap_pipeline *pipeline_in(neap_context_options options, const char *text);
#define PIPELINE(text) pipeline_in((neap_context_options){.threads = 1}, text)

/* Runs into new tensors, and gives them. */
#define RUN_ON(pipeline, ...) run_on(pipeline, ITEMS(neap_arg, __VA_ARGS__))
op_results run_on(neap_pipeline *pipeline, const neap_arg *inputs, size_t count);

/* For a pipeline with one input and one output. */
neap_status run_into(neap_pipeline *pipeline, neap_arg input, neap_arg output, neap_error *error);

neap_stats stats_of(neap_pipeline *pipeline);

/* Part of a tensor's memory as a vector of its type, `stride` elements apart. */
neap_arg vector_within(neap_arg tensor, int64_t first, int64_t count, int64_t stride);

#endif
