/* A device's memory. Drivers allocate slowly and may stall the queue to free, so blocks are kept.
 */
#include "base/checked.h"
#include "base/context.h"
#include "base/devices.h"
#include "base/region.h"
#include <string.h>

enum { SMALLEST_BLOCK = 256, SIZES_PER_DOUBLING = 8, MOST_POOLED_BYTES = 256 << 20 };

static size_t rounded(size_t bytes)
{
    size_t step = SMALLEST_BLOCK;
    while (step < bytes / (2 * SIZES_PER_DOUBLING)) {
        step *= 2;
    }
    return (size_t)np_round_up(np_most((int64_t)bytes, 1), (int64_t)step);
}

static np_pooled take_out(np_device *device, size_t at)
{
    np_pooled taken = device->pooled[at];
    memmove(device->pooled + at, device->pooled + at + 1,
            (--device->pooled_count - at) * sizeof taken);
    device->pooled_bytes -= taken.bytes;
    return taken;
}

static void free_oldest(np_device *device)
{
    (void)np_device_wait(device, NULL, NULL);
    device->calls->release(device->user, take_out(device, 0).handle);
}

void np_device_trim(np_device *device, size_t kept_bytes)
{
    while (device->pooled_bytes > kept_bytes) {
        free_oldest(device);
    }
}

static neap_status check_room(const np_device *device, size_t bytes, size_t *room,
                              neap_error *error)
{
    const size_t limit = device->context->info.memory_limit, own = device->about.memory_bytes;
    const bool is_limited = own == 0 || limit < own;
    const size_t most = is_limited ? limit : own;
    if (bytes > most - device->used_bytes) {
        return neap_error_set(error, is_limited ? NEAP_ERROR_LIMIT : NEAP_ERROR_MEMORY, NULL,
                              "out of memory on %s: %zu more bytes are needed, and %zu of %s%zu "
                              "are in use",
                              device->about.name, bytes, device->used_bytes,
                              is_limited ? "the memory limit of " : "its ", most);
    }
    if (device->most_allocation && bytes > device->most_allocation) {
        return neap_error_set(error, NEAP_ERROR_MEMORY, NULL,
                              "out of memory on %s: %zu bytes are needed in one piece, and its "
                              "driver gives at most %zu",
                              device->about.name, bytes, device->most_allocation);
    }
    *room = most - device->used_bytes;
    if (device->most_allocation && *room > device->most_allocation) {
        *room = device->most_allocation;
    }
    return NEAP_OK;
}

static neap_status allocate(np_device *device, size_t bytes, np_pooled *made, neap_error *error)
{
    size_t room = 0;
    neap_status status = check_room(device, bytes, &room, error);
    if (status != NEAP_OK) {
        return status;
    }
    made->bytes = rounded(bytes) <= room ? rounded(bytes) : bytes;
    for (size_t at = device->pooled_count; at-- > 0;) {
        if (device->pooled[at].bytes == made->bytes) {
            *made = take_out(device, at);
            return NEAP_OK;
        }
    }
    np_device_trim(device, room - made->bytes);
    status = device->calls->allocate(device->user, made->bytes, &made->handle, error);
    if (status == NEAP_ERROR_MEMORY && device->pooled_count > 0) {
        np_device_trim(device, 0);
        status = device->calls->allocate(device->user, made->bytes, &made->handle, error);
    }
    device->allocations += status == NEAP_OK;
    return status;
}

neap_status np_block_reserve(np_block *block, size_t bytes, neap_error *error)
{
    np_device *device = block->device;
    if (block->bytes > 0 && bytes <= block->bytes) {
        return NEAP_OK;
    }
    np_pooled made = {0};
    neap_status status = np_device_open(device, error);
    if (status == NEAP_OK) {
        pthread_mutex_lock(&device->lock);
        status = allocate(device, bytes > 0 ? bytes : 1, &made, error);
        device->used_bytes += status == NEAP_OK ? made.bytes : 0;
        pthread_mutex_unlock(&device->lock);
    }
    if (status == NEAP_OK) {
        np_block_release(block);
        *block = (np_block){device, made.handle, made.bytes};
    }
    return status;
}

void np_block_release(np_block *block)
{
    np_device *device = block->device;
    if (block->bytes == 0) {
        return;
    }
    pthread_mutex_lock(&device->lock);
    if (device->pooled_count == NP_MOST_POOLED) {
        free_oldest(device);
    }
    device->pooled[device->pooled_count++] = (np_pooled){block->handle, block->bytes};
    device->used_bytes -= block->bytes;
    device->pooled_bytes += block->bytes;
    /* A loop that makes large results needs room for as much as it has in use. */
    np_device_trim(device, MOST_POOLED_BYTES + device->used_bytes);
    pthread_mutex_unlock(&device->lock);
    *block = (np_block){device};
}

static void release_held(void *block)
{
    np_block_release(block);
}

void np_block_hold(np_block *block, np_region *region)
{
    np_region_defer(region, release_held, block);
}

void neap_device_measure(const neap_device *about, neap_device_usage *usage)
{
    np_device *device = np_device_of(about);
    neap_device_usage all = {usage->size};
    if (device->calls) {
        pthread_mutex_lock(&device->lock);
        all = (neap_device_usage){usage->size, device->used_bytes, device->pooled_bytes,
                                  device->allocations, device->builds};
        pthread_mutex_unlock(&device->lock);
    } else {
        all.used_bytes = np_heap_used(device->context->heap);
        all.allocations = np_heap_allocations(device->context->heap);
    }
    memcpy(usage, &all, usage->size < sizeof all ? usage->size : sizeof all);
}
