/* Turns a context's options, the environment and the defaults into its settings. */
#ifndef NP_BASE_SETTINGS_H
#define NP_BASE_SETTINGS_H

#include "base/context.h"

/* The variable's value, or NULL if it is unset, empty or to be ignored. */
const char *np_settings_variable(const neap_context_options *options, const char *name);

/* Fills in all that follows from the options and `context->cpu`, but no pointer into the context.
 */
neap_status np_settings_choose(neap_context *context, const neap_context_options *options,
                               neap_error *error);

#endif
