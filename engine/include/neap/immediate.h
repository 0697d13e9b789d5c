/* Operations that compute at once, on tensors, through cached one-node pipelines. */
#ifndef NEAP_IMMEDIATE_H
#define NEAP_IMMEDIATE_H

#include <neap/operation.h>

/* The cache of those pipelines. One thread at a time may use it, also from its own callbacks. */
typedef struct neap_immediate neap_immediate;

typedef struct neap_tensors {
    neap_tensor *const *items;
    size_t count;
} neap_tensors;

NEAP_API neap_status neap_immediate_create(neap_context *context, neap_immediate **immediate,
                                           neap_error *error);
NEAP_API void neap_immediate_release(neap_immediate *immediate);

/* The results are new tensors that `immediate` holds until its next call: retain those you keep.
 * An error has no file or line, so the caller can put its own in front. */
NEAP_API neap_status neap_immediate_run(neap_immediate *immediate, const neap_operation *operation,
                                        const neap_arg *args, size_t count, neap_tensors *results,
                                        neap_error *error);

/* Lets go of the last call's results. */
NEAP_API void neap_immediate_forget(neap_immediate *immediate);

#endif
