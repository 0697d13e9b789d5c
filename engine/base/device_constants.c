#include "base/device_constants.h"

#include "base/context.h"
#include "base/table.h"
#include "base/transfer.h"

enum { LEAST_SHARED_BYTES = 4096 };

/* Known by its size and a hash, since each plan may fold the same elements into memory of its own.
 */
typedef struct np_shared_block {
    np_block block;
    size_t bytes;
    uint64_t hash;
    size_t holders;
    struct np_shared_block *next;
} np_shared_block;

static np_shared_block **link_to(const np_shared_block *key)
{
    np_shared_block **link = &key->block.device->shared;
    while (*link && ((*link)->bytes != key->bytes || (*link)->hash != key->hash)) {
        link = &(*link)->next;
    }
    return link;
}

static void let_go(void *object)
{
    np_shared_block *shared = object;
    np_device *device = shared->block.device;
    pthread_mutex_lock(&device->copying);
    if (--shared->holders == 0) {
        if (shared->bytes >= LEAST_SHARED_BYTES) {
            *link_to(shared) = shared->next;
        }
        np_block_release(&shared->block);
        neap_free(shared);
    }
    pthread_mutex_unlock(&device->copying);
}

static neap_status upload(np_shared_block key, const void *data, np_shared_block **made,
                          neap_error *error)
{
    np_device *device = key.block.device;
    void *memory;
    neap_status status = np_block_reserve(&key.block, key.bytes, error);
    status = status ? status
                    : np_transfer_now(np_block_at(&key.block, 0), np_host_buffer(device, data),
                                      key.bytes, error);
    status = status ? status : np_heap_allocate(device->context->heap, sizeof key, &memory, error);
    if (status != NEAP_OK) {
        np_block_release(&key.block);
        return status;
    }
    *(*made = memory) = key;
    return NEAP_OK;
}

const np_block *np_device_constant(np_device *device, np_region *holder, const void *data,
                                   size_t bytes)
{
    const bool is_shared = bytes >= LEAST_SHARED_BYTES;
    const np_shared_block key = {
        {device}, bytes, is_shared ? np_hash((uintptr_t)device, data, bytes) : 0};
    np_shared_block *alone = NULL;
    pthread_mutex_lock(&device->copying);
    np_shared_block **link = is_shared ? link_to(&key) : &alone;
    const neap_status status = *link ? NEAP_OK : upload(key, data, link, holder->trap->error);
    np_shared_block *shared = *link;
    if (shared) {
        shared->holders++;
    }
    pthread_mutex_unlock(&device->copying);
    if (!shared) {
        np_propagate(holder->trap, status);
    }
    np_region_defer(holder, let_go, shared);
    return &shared->block;
}
