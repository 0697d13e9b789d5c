/* Pipelines with compile options, and their profiles. */
#ifndef TESTS_SUPPORT_PROFILES_H
#define TESTS_SUPPORT_PROFILES_H

#include "support/contexts.h"

/* The text is called "t.yaml". Without a context in the options, it goes in op_context(). */
neap_status try_pipeline(const char *text, neap_compile_options options, neap_pipeline **pipeline,
                         neap_error *error);
neap_pipeline *pipeline_with(const char *text, neap_compile_options options);

/* Checks all that must hold of any profile. `inputs` may be NULL. */
neap_profile *profile_of(neap_pipeline *pipeline, neap_tensor *const *inputs);

/* The last node of that name. */
const neap_profile_node *node_named(const neap_profile *profile, const char *name);

#endif
