#include "support/counted_memory.h"

#include <stdlib.h>

static void *allocate(void *user, size_t bytes, size_t alignment)
{
    counted_memory *c = user;
    if (++c->calls == c->fails_at) {
        return NULL;
    }
    c->live++;
    return aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
}

static void release(void *user, void *memory, size_t bytes, size_t alignment)
{
    (void)bytes, (void)alignment;
    free(memory);
    ((counted_memory *)user)->live--;
}

const neap_allocator *counted_memory_open(counted_memory *memory)
{
    *memory = (counted_memory){{sizeof memory->allocator, memory, allocate, release}};
    return &memory->allocator;
}
