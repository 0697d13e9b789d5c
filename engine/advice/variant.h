/* A recipe as a fix would leave it, to be planned and timed. It lives in the adviser's work. */
#ifndef NP_ADVICE_VARIANT_H
#define NP_ADVICE_VARIANT_H

#include "advice/adviser.h"

/* It starts as the pipeline's own, but a copy stands in for each of the host's callbacks. */
np_recipe *np_variant(np_adviser *a);

/* Every reader of a value gets it in the type given for its index, unless that is NEAP_NO_TYPE. */
void np_variant_cast(np_adviser *a, np_recipe *variant, const neap_type *types);

/* Makes an input or param a constant. */
void np_variant_freeze(np_adviser *a, np_recipe *variant, const np_node *port);

bool np_is_callback(const np_node *node);

/* Whether a callback's result has its first operand's shape, so that a map could stand for it. */
bool np_could_be_map(np_adviser *a, const np_node *callback);

/* Turns all such callbacks but `kept` into maps. */
void np_variant_inline(np_adviser *a, np_recipe *variant, const np_node *kept);

void np_variant_drop_output(np_adviser *a, np_recipe *variant, const neap_port *output);

/* The variant's own context, to change the settings in. It must not be retained. */
neap_context *np_variant_context(np_adviser *a, np_recipe *variant);

#endif
