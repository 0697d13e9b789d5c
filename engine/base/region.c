#include "base/region.h"

#include "base/checked.h"
#include "base/poison.h"
#include <stdio.h>
#include <string.h>

#define GRAIN 16
#define SMALLEST_BLOCK ((size_t)4096)
#define LARGEST_KEPT_BLOCK ((size_t)64 * 1024)
#define LARGEST_DOUBLING_BLOCK ((size_t)1024 * 1024)
#define LARGEST_SHARED_BLOCK ((size_t)16 * 1024 * 1024)

/* The contents begin NP_ALIGNMENT bytes in. */
typedef struct np_region_block {
    struct np_region_block *next;
    size_t bytes;
} block;

typedef struct np_region_cleanup {
    struct np_region_cleanup *next;
    void (*run)(void *object);
    void *object;
} cleanup_entry;

static char *contents(block *owner)
{
    return (char *)owner + NP_ALIGNMENT;
}

static void share_block(np_region *region, block *shared)
{
    region->next = contents(shared);
    region->end = region->next + shared->bytes;
}

static neap_status add_block(np_region *region, size_t bytes)
{
    void *memory;
    neap_status status =
        np_heap_allocate(region->heap, NP_ALIGNMENT + bytes, &memory, region->trap->error);
    if (status == NEAP_OK) {
        block *added = memory;
        *added = (block){region->blocks, bytes};
        NP_POISON(added + 1, NP_ALIGNMENT - sizeof *added + bytes);
        region->blocks = added;
        region->total += bytes;
    }
    return status;
}

/* Blocks grow with the region, so that a large one has few of them and a small one wastes little.
 */
static size_t next_block_bytes(const np_region *region)
{
    size_t bytes = SMALLEST_BLOCK;
    while (bytes < region->total / (bytes < LARGEST_DOUBLING_BLOCK ? 1 : 2) &&
           bytes < LARGEST_SHARED_BLOCK) {
        bytes *= 2;
    }
    return bytes;
}

/* `bytes` is at most SIZE_MAX / 2. */
static neap_status take(np_region *region, size_t bytes, size_t alignment, void **memory)
{
    size_t padding = -(uintptr_t)region->next & (alignment - 1);
    if (region->next && padding + bytes + NP_RED_ZONE < (size_t)(region->end - region->next)) {
        *memory = region->next + padding;
        region->next += padding + bytes + NP_RED_ZONE;
    } else {
        size_t shared_bytes = next_block_bytes(region);
        bool alone = bytes > shared_bytes / 4;
        neap_status status = add_block(region, alone ? bytes : shared_bytes);
        if (status != NEAP_OK) {
            return status;
        }
        *memory = contents(region->blocks);
        if (!alone) {
            share_block(region, region->blocks);
            region->next += bytes + NP_RED_ZONE;
        }
    }
    NP_UNPOISON(*memory, bytes);
    return NEAP_OK;
}

static void *take_items(np_region *region, size_t count, size_t size, size_t alignment)
{
    if (region->trap->deadline.at) {
        np_check_time(region->trap);
    }
    size_t bytes;
    if (!NP_MUL_FITS(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        np_raise(region->trap, NEAP_ERROR_LIMIT,
                 "%zu items of %zu bytes would pass any memory limit", count, size);
    }
    void *memory = NULL;
    np_check(region->trap, take(region, bytes, alignment, &memory));
    return memory;
}

void *np_region_allocate(np_region *region, size_t count, size_t size)
{
    return memset(take_items(region, count, size, GRAIN), 0, count * size);
}

void *np_region_bulk(np_region *region, size_t bytes)
{
    return take_items(region, bytes, 1, NP_ALIGNMENT);
}

void *np_region_copy(np_region *region, const void *data, size_t bytes)
{
    void *copy = take_items(region, bytes, 1, GRAIN);
    return bytes > 0 ? memcpy(copy, data, bytes) : copy;
}

char *np_region_text(np_region *region, const char *text)
{
    return text ? np_region_copy(region, text, strlen(text) + 1) : NULL;
}

char *np_region_substring(np_region *region, const char *text, size_t length)
{
    if (!text) {
        return NULL;
    }
    char *copy = take_items(region, length + 1, 1, GRAIN);
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *np_region_print(np_region *region, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t capacity = (size_t)np_most(vsnprintf(NULL, 0, format, args), 0) + 1;
    va_end(args);
    char *text = np_region_allocate(region, capacity, 1);
    va_start(args, format);
    (void)vsnprintf(text, capacity, format, args);
    va_end(args);
    return text;
}

void np_region_defer(np_region *region, void (*cleanup)(void *object), void *object)
{
    void *memory = NULL;
    neap_status status = take(region, sizeof(cleanup_entry), GRAIN, &memory);
    if (status != NEAP_OK) {
        cleanup(object);
        np_propagate(region->trap, status);
    }
    *(cleanup_entry *)memory = (cleanup_entry){region->cleanups, cleanup, object};
    region->cleanups = memory;
}

static void clear(np_region *region, block *kept)
{
    while (region->cleanups) {
        cleanup_entry entry = *region->cleanups;
        region->cleanups = entry.next;
        entry.run(entry.object);
    }
    /* The region itself may live in one of its blocks. */
    block *next = region->blocks;
    *region = (np_region){.heap = region->heap, .trap = region->trap};
    while (next) {
        block *current = next;
        next = current->next;
        if (current != kept) {
            neap_free(current);
        }
    }
}

void np_region_reset(np_region *region)
{
    block *kept = NULL;
    for (block *each = region->blocks; each; each = each->next) {
        if (each->bytes <= LARGEST_KEPT_BLOCK && (!kept || each->bytes > kept->bytes)) {
            kept = each;
        }
    }
    clear(region, kept);
    if (kept) {
        kept->next = NULL;
        NP_POISON(contents(kept), kept->bytes);
        region->blocks = kept;
        region->total = kept->bytes;
        share_block(region, kept);
    }
}

void np_region_free(np_region *region)
{
    clear(region, NULL);
}

void *np_region_grow(np_region *region, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity) {
        return items;
    }
    size_t larger = count < 2 ? 4 : 2 * count;
    void *moved = np_region_allocate(region, larger, size);
    *capacity = larger;
    return count > 0 ? memcpy(moved, items, count * size) : moved;
}
