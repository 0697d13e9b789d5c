/* A hash table in a region, from strings of bytes to pointers. Begin with {0}. */
#ifndef NP_BASE_TABLE_H
#define NP_BASE_TABLE_H

#include "base/region.h"

typedef struct np_table {
    struct np_table_entry *entries;
    size_t capacity;
    size_t count;
} np_table;

/* Spreads each bit over all, and loses none. */
static inline uint64_t np_stir(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93U;
    return bits ^ bits >> 32;
}

uint64_t np_hash(uint64_t seed, const void *bytes, size_t count);

/* NULL if absent. */
void *np_table_get(const np_table *table, const void *key, size_t bytes);

/* The place of the key's value, which is NULL if the key is new. It is valid until the next
 * insertion. The table keeps its own copy of the key. */
void **np_table_place(np_table *table, np_region *region, const void *key, size_t bytes);

/* Makes room for that many more keys at once, which spares a large table its doublings. */
void np_table_reserve(np_table *table, np_region *region, size_t more);

/* Getting and placing, for terminated text. */
void *np_table_get_text(const np_table *table, const char *key);
void **np_table_place_text(np_table *table, np_region *region, const char *key);

#endif
