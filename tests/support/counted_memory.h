/* A host's allocator that counts, and can refuse one call. Any thread may use it. */
#ifndef TESTS_SUPPORT_COUNTED_MEMORY_H
#define TESTS_SUPPORT_COUNTED_MEMORY_H

#include <neap/neap.h>
#include <stdatomic.h>

typedef struct counted_memory {
    neap_allocator allocator;
    atomic_long calls, live;
    long fails_at; /* 0 for never */
} counted_memory;

const neap_allocator *counted_memory_open(counted_memory *memory);

#endif
