#include "base/table.h"

#include <string.h>

typedef struct np_table_entry {
    uint64_t hash;
    const void *key; /* NULL while the entry is free */
    size_t bytes;
    void *value;
} entry;

uint64_t np_hash(uint64_t seed, const void *bytes, size_t count)
{
    const unsigned char *next = bytes;
    uint64_t hash = np_stir(seed + 0x9e3779b97f4a7c15U * (count + 1));
    for (; count >= sizeof(uint64_t); count -= sizeof(uint64_t), next += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        hash = np_stir(hash ^ word);
    }
    uint64_t rest = 0;
    for (size_t i = 0; i < count; i++) {
        rest |= (uint64_t)next[i] << (8 * i);
    }
    return count > 0 ? np_stir(hash ^ rest) : hash;
}

/* Seeded by the address of its code, which a file cannot know, and so cannot fill with names that
 * collide. Nothing walks a table, so the order never shows. */
static uint64_t hash_key(const void *key, size_t bytes)
{
    return np_hash((uintptr_t)&hash_key, key, bytes);
}

/* The key's entry, or the free one where it belongs. */
static entry *find(const np_table *table, uint64_t hash, const void *key, size_t bytes)
{
    for (uint64_t probe = hash;; probe++) {
        entry *found = &table->entries[probe & (table->capacity - 1)];
        if (!found->key || (found->hash == hash && found->bytes == bytes &&
                            (bytes == 0 || memcmp(found->key, key, bytes) == 0))) {
            return found;
        }
    }
}

/* The count stays far from overflow, since all that it counts is in memory. */
void np_table_reserve(np_table *table, np_region *region, size_t more)
{
    np_table larger = {.capacity = table->capacity, .count = table->count};
    while (larger.capacity / 4 * 3 < table->count + more) {
        larger.capacity = larger.capacity ? 2 * larger.capacity : 8;
    }
    if (larger.capacity == table->capacity) {
        return;
    }
    larger.entries = NP_NEW(region, entry, larger.capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        const entry *old = &table->entries[i];
        if (old->key) {
            *find(&larger, old->hash, old->key, old->bytes) = *old;
        }
    }
    *table = larger;
}

void *np_table_get(const np_table *table, const void *key, size_t bytes)
{
    return table->count > 0 ? find(table, hash_key(key, bytes), key, bytes)->value : NULL;
}

void **np_table_place(np_table *table, np_region *region, const void *key, size_t bytes)
{
    uint64_t hash = hash_key(key, bytes);
    entry *found = table->capacity > 0 ? find(table, hash, key, bytes) : NULL;
    if (found && found->key) {
        return &found->value;
    }
    if (!found || table->count >= table->capacity / 4 * 3) {
        np_table_reserve(table, region, 1);
        found = find(table, hash, key, bytes);
    }
    const void *copy = np_region_copy(region, key, bytes);
    *found = (entry){hash, copy, bytes, NULL};
    table->count++;
    return &found->value;
}

void *np_table_get_text(const np_table *table, const char *key)
{
    return np_table_get(table, key, strlen(key));
}

void **np_table_place_text(np_table *table, np_region *region, const char *key)
{
    return np_table_place(table, region, key, strlen(key));
}
