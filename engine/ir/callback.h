/* The host's function, called on whole tensors. It is never folded, shared or fused. */
#ifndef NP_IR_CALLBACK_H
#define NP_IR_CALLBACK_H

#include "ir/builder.h"
#include <neap/plugin.h>

/* One use of it. `call.args` lives in the builder's region; what else it points to, as the graph.
 */
typedef struct np_callback {
    const neap_definition *definition;
    neap_call call;

    /* With several results, the call gives one vector of bytes, and these are their places in it.
     */
    neap_spec specs[NEAP_MAX_RESULTS];
    int64_t offsets[NEAP_MAX_RESULTS];
} np_callback;

#define NP_THE_CALL (-1)

typedef struct np_callback_details {
    const np_callback *callback; /* its address tells two uses apart */
    int64_t result; /* NP_THE_CALL, or the result to take out of the bytes in the one operand */
} np_callback_details;

/* Each of `results` comes with a type and a shape, and is replaced by the value. */
void np_call_back(np_builder *b, const neap_definition *definition, const neap_call *call,
                  np_value *const *operands, np_value **results);

/* Defers unless the sizes are numbers. */
neap_spec np_value_spec(np_builder *b, const np_value *value);

/* Gives a failed callback's error its place, unless it has one, and returns a proper status. */
neap_status np_callback_failure(const neap_call *call, neap_status status, neap_error *given,
                                neap_error *error);

/* Readies the error that a callback is given, without clearing all of its bytes. */
void np_callback_prime(neap_error *given);

#endif
