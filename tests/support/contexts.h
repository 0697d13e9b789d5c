/* Contexts that several pipelines share. */
#ifndef TESTS_SUPPORT_CONTEXTS_H
#define TESTS_SUPPORT_CONTEXTS_H

#include "support/pipelines.h"
#include <neap/plugin.h>

/* It ignores the environment. */
neap_context *context_with(neap_context_options options);

neap_context *derived_from(neap_context *parent, neap_derive_options options);

#define PARAMETERS(...) .parameters = ITEMS(neap_parameter, __VA_ARGS__)
void define_on(neap_context *context, neap_definition definition);

/* The text is called "t.yaml". */
neap_pipeline *compiled_in(neap_context *context, neap_compile_options options, const char *text);
neap_pipeline *pipeline_on(neap_context *context, const char *text);

/* With an input of thousands of elements, it runs for hours in little memory. */
#define ENDLESS_GRAPH                                                               \
    "inputs: {x: {type: f32}}\noutputs: [y]\nnodes:\n  a: reshape(x, [-1, 1, 1])\n" \
    "  y: sum(sum(sin(a + reshape(x, [-1, 1]) * slice(reshape(x, [-1]), ':64')), -1))\n"

/* A copy of the first declared state's first element. */
double first_state(neap_pipeline *pipeline);

#endif
