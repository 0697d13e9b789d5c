/* Memory that is freed all at once. Allocation raises on the region's trap instead of failing. */
#ifndef NP_BASE_REGION_H
#define NP_BASE_REGION_H

#include "base/heap.h"
#include "base/trap.h"

/* Begin with {.heap = heap, .trap = trap}. The trap may be swapped between uses. */
typedef struct np_region {
    np_heap *heap;
    np_trap *trap;
    struct np_region_block *blocks;
    struct np_region_cleanup *cleanups;
    char *next;
    char *end;
    size_t total; /* bytes in all blocks */
} np_region;

/* Zeroed, aligned to 16 bytes, and never NULL. The product is checked for overflow. */
void *np_region_allocate(np_region *region, size_t count, size_t size);
#define NP_NEW(region, type, count) \
    ((type *)np_region_allocate(region, (size_t)(count), sizeof(type)))

/* Uninitialised and aligned to NP_ALIGNMENT, for bulk data. */
void *np_region_bulk(np_region *region, size_t bytes);

void *np_region_copy(np_region *region, const void *data, size_t bytes);

/* NULL stays NULL. */
char *np_region_text(np_region *region, const char *text);
char *np_region_substring(np_region *region, const char *text, size_t length);
char *np_region_print(np_region *region, const char *format, ...) NEAP_PRINTF(2, 3);

/* Calls `cleanup` when the region is cleared, the latest first, or at once if this raises. */
void np_region_defer(np_region *region, void (*cleanup)(void *object), void *object);

/* Both run the cleanups and leave the region usable. Reset keeps one small block for reuse. */
void np_region_reset(np_region *region);
void np_region_free(np_region *region);

/* A growing array in a region. Begin with {0}. Growth moves the items. */
#define NP_LIST(type)    \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Returns `items`, or a larger copy if there is no room after the first `count`. */
void *np_region_grow(np_region *region, void *items, size_t count, size_t *capacity, size_t size);

/* Makes sure that the next push cannot raise. */
#define NP_RESERVE(region, list)                                                             \
    ((list)->items = np_region_grow(region, (list)->items, (list)->count, &(list)->capacity, \
                                    sizeof(*(list)->items)))

/* The item is evaluated after the list has grown, and must not itself push to that list. */
#define NP_PUSH(region, list, ...) \
    (NP_RESERVE(region, list), (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)

#endif
