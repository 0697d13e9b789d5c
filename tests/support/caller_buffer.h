/* A tensor in the caller's own memory, laid out at random against a guard page. */
#ifndef TESTS_SUPPORT_CALLER_BUFFER_H
#define TESTS_SUPPORT_CALLER_BUFFER_H

#include "support/test.h"

typedef struct caller_buffer {
    neap_tensor *tensor;
    char *memory;
    size_t bytes; /* from the lowest element to the end of the highest */
} caller_buffer;

/* Unless it is `plain`, it may be misaligned, and have gaps and reversed or reordered axes. */
caller_buffer open_buffer(neap_context *context, const neap_spec *spec, int room, bool plain,
                          uint64_t *seed);

/* Releases the tensor. False if anything has written to the gaps. */
bool close_buffer(caller_buffer buffer);

/* A copy that touches a guard page at its start or its end. */
neap_arg beside_guard(neap_arg like, int room, bool at_end);

#endif
