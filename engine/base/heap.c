#include "base/heap.h"

#include "base/platform.h"
#include "base/poison.h"
#include <stdatomic.h>
#include <stdlib.h>

struct np_heap {
    neap_allocator host; /* `allocate` is NULL for malloc */
    size_t limit;
    /* The charges of all blocks, plus 1 until the creator lets go. Every block has a charge, so
     * this also serves as the count of references. */
    atomic_size_t held;
    _Atomic uint64_t allocations;
    bool (*make_room)(void *user);
    void *room_user;
};

/* Lies just before the memory that it describes. */
typedef struct block_header {
    np_heap *heap;
    char *start;
    size_t charge; /* the bytes that were asked for at `start` */
} block_header;

static void *obtain(const neap_allocator *host, size_t bytes)
{
    if (host->allocate) {
        return host->allocate(host->user, bytes, NP_ALIGNMENT);
    }
    void *memory = malloc(bytes);
    np_prefer_huge_pages(memory, bytes);
    return memory;
}

static void give_back(const neap_allocator *host, void *memory, size_t bytes)
{
    if (host->allocate) {
        host->release(host->user, memory, bytes, NP_ALIGNMENT);
    } else {
        free(memory);
    }
}

static neap_status refused(size_t bytes, neap_error *error)
{
    return neap_error_set(error, NEAP_ERROR_MEMORY, NULL,
                          "out of memory: the allocator refused %zu bytes", bytes);
}

neap_status np_heap_create(const neap_allocator *allocator, size_t limit, np_heap **heap,
                           neap_error *error)
{
    neap_allocator host = allocator ? *allocator : (neap_allocator){0};
    *heap = obtain(&host, sizeof **heap);
    if (!*heap) {
        return refused(sizeof **heap, error);
    }
    **heap = (np_heap){host, limit < SIZE_MAX / 2 ? limit : SIZE_MAX / 2, .held = 1};
    return NEAP_OK;
}

static void discharge(np_heap *heap, size_t charge)
{
    if (atomic_fetch_sub_explicit(&heap->held, charge, memory_order_acq_rel) == charge) {
        neap_allocator host = heap->host;
        give_back(&host, heap, sizeof *heap);
    }
}

void np_heap_release(np_heap *heap)
{
    if (heap) {
        discharge(heap, 1);
    }
}

static bool try_charge(np_heap *heap, size_t charge)
{
    size_t held = atomic_load_explicit(&heap->held, memory_order_relaxed);
    do {
        if (charge > heap->limit - (held - 1)) {
            return false;
        }
    } while (!atomic_compare_exchange_weak_explicit(&heap->held, &held, held + charge,
                                                    memory_order_relaxed, memory_order_relaxed));
    return true;
}

void np_heap_on_shortage(np_heap *heap, bool (*make_room)(void *user), void *user)
{
    heap->make_room = make_room;
    heap->room_user = user;
}

static bool made_room(np_heap *heap)
{
    return heap->make_room && heap->make_room(heap->room_user);
}

neap_status np_heap_allocate(np_heap *heap, size_t bytes, void **memory, neap_error *error)
{
    *memory = NULL;
    /* Aligning malloc's memory by hand is several times faster than aligned_alloc(). */
    size_t charge = bytes + sizeof(block_header) + NP_ALIGNMENT;
    while (bytes > heap->limit || !try_charge(heap, charge)) {
        if (bytes > heap->limit || !made_room(heap)) {
            return neap_error_set(
                error, NEAP_ERROR_LIMIT, NULL,
                "%zu more bytes would pass the memory limit of %zu, with %zu in use", bytes,
                heap->limit, np_heap_used(heap));
        }
    }
    char *start;
    while (!(start = obtain(&heap->host, charge))) {
        if (!made_room(heap)) {
            atomic_fetch_sub_explicit(&heap->held, charge, memory_order_relaxed);
            return refused(charge, error);
        }
    }
    atomic_fetch_add_explicit(&heap->allocations, 1, memory_order_relaxed);
    char *aligned = start + sizeof(block_header);
    aligned += -(uintptr_t)aligned % NP_ALIGNMENT;
    ((block_header *)aligned)[-1] = (block_header){heap, start, charge};
    NP_POISON(start, charge);
    NP_UNPOISON(aligned, bytes);
    *memory = aligned;
    return NEAP_OK;
}

void neap_free(void *memory)
{
    if (!memory) {
        return;
    }
    block_header *place = (block_header *)memory - 1;
    NP_UNPOISON(place, sizeof *place);
    block_header header = *place;
    NP_UNPOISON(header.start, header.charge);
    give_back(&header.heap->host, header.start, header.charge);
    discharge(header.heap, header.charge);
}

/* Threads may share the block, so the header stays poisoned and is read past the sanitizer. */
__attribute__((no_sanitize_address)) const np_heap *np_heap_of(const void *memory)
{
    return ((const block_header *)memory)[-1].heap;
}

size_t np_heap_used(const np_heap *heap)
{
    return atomic_load_explicit(&heap->held, memory_order_relaxed) - 1;
}

uint64_t np_heap_allocations(const np_heap *heap)
{
    return atomic_load_explicit(&heap->allocations, memory_order_relaxed);
}
