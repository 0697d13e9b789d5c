#include "base/tensor_lineage.h"

#include "base/context.h"
#include "base/table.h"
#include <neap/device.h>
#include <string.h>

typedef struct np_lineage {
    atomic_size_t holders;
    np_cache *cache;
    np_identity identity;
} lineage;

void np_lineage_release(lineage *shared)
{
    if (atomic_fetch_sub_explicit(&shared->holders, 1, memory_order_acq_rel) == 1) {
        np_cache_retire(shared->cache, shared->identity);
        neap_free(shared);
    }
}

/* Another context's tensor may outlive this one's allocator, so it gets none of its memory. */
static bool can_have_identity(const neap_context *context, const neap_tensor *tensor)
{
    return tensor->bytes >= NP_LEAST_CACHED_BYTES && np_heap_of(tensor) == context->heap;
}

void np_tensor_identify(np_trap *trap, const neap_context *context, const neap_tensor *tensor)
{
    if (!can_have_identity(context, tensor) || atomic_load(&tensor->lineage)) {
        return;
    }
    void *memory;
    np_check(trap, np_heap_allocate(context->heap, sizeof(lineage), &memory, trap->error));
    lineage *made = memory, *none = NULL;
    *made = (lineage){1, context->cache, np_cache_enrol(context->cache)};
    /* Readers of one tensor may get here together. */
    if (!atomic_compare_exchange_strong(&((neap_tensor *)tensor)->lineage, &none, made)) {
        np_lineage_release(made);
    }
}

/* Like np_hash(), but in independent lanes, which keep up with memory. */
static uint64_t hash_bulk(uint64_t seed, const char *data, size_t bytes)
{
    uint64_t lanes[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (; bytes >= sizeof lanes; bytes -= sizeof lanes, data += sizeof lanes) {
        for (size_t i = 0; i < sizeof lanes / sizeof *lanes; i++) {
            uint64_t word;
            memcpy(&word, data + i * sizeof word, sizeof word);
            lanes[i] = np_stir(lanes[i] ^ word);
        }
    }
    return np_hash(np_hash(seed, lanes, sizeof lanes), data, bytes);
}

neap_tensor *np_tensor_freeze(np_region *region, const neap_context *context,
                              const neap_tensor *tensor)
{
    neap_tensor *copy = np_tensor_in(region, &tensor->spec);
    np_check(region->trap, neap_tensor_fetch(tensor, region->trap->error));
    neap_tensor_copy_out(tensor, copy->data);
    if (can_have_identity(context, tensor)) {
        np_tensor_identify(region->trap, context, tensor);
        lineage *shared = atomic_load(&tensor->lineage);
        atomic_fetch_add_explicit(&shared->holders, 1, memory_order_relaxed);
        atomic_store(&copy->lineage, shared);
        /* The count misses what is written to borrowed memory, or through a pointer kept. */
        copy->version = hash_bulk(tensor->version, copy->data, copy->bytes);
    }
    return copy;
}

bool np_tensor_edition(const neap_tensor *tensor, np_edition *edition)
{
    const lineage *shared = atomic_load(&tensor->lineage);
    if (shared) {
        *edition = (np_edition){shared->identity, tensor->version};
    }
    return shared != NULL;
}
