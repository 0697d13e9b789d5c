/* A context's memory: the host's allocator behind a limit. Any thread may use it. */
#ifndef NP_BASE_HEAP_H
#define NP_BASE_HEAP_H

#include <neap/context.h>

#define NP_ALIGNMENT 64

typedef struct np_heap np_heap;

/* `allocator` may be NULL, and is copied. */
neap_status np_heap_create(const neap_allocator *allocator, size_t limit, np_heap **heap,
                           neap_error *error);

/* The heap goes once its creator has let go and its last block is freed. */
void np_heap_release(np_heap *heap);

/* Uninitialised, aligned to NP_ALIGNMENT, and never NULL on success, even for 0 bytes. Fails with
 * NEAP_ERROR_LIMIT or NEAP_ERROR_MEMORY. neap_free() frees it. */
neap_status np_heap_allocate(np_heap *heap, size_t bytes, void **memory, neap_error *error);

/* Before an allocation fails, `make_room` is called for as long as it says that it freed something.
 * Set it while no other thread allocates. */
void np_heap_on_shortage(np_heap *heap, bool (*make_room)(void *user), void *user);

/* The heap that gave out this block. */
const np_heap *np_heap_of(const void *memory);

size_t np_heap_used(const np_heap *heap);

/* How many blocks were ever allocated. */
uint64_t np_heap_allocations(const np_heap *heap);

#endif
