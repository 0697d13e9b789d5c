/* A context's cache of packed weights, which all its pipelines and plans share. Any thread may call
 * these at any time. */
#ifndef NEAP_CACHE_H
#define NEAP_CACHE_H

#include <neap/context.h>

typedef struct neap_cache_stats {
    size_t size;        /* set by the caller */
    uint64_t hits;      /* times that planning found weights packed */
    uint64_t misses;    /* times that it packed them */
    uint64_t evictions; /* entries that gave way to a limit */
    uint64_t entries;
    uint64_t bytes;
    uint64_t bytes_in_use; /* those of them that some plan reads */
    uint64_t limit;        /* on the rest */
} neap_cache_stats;

NEAP_API neap_status neap_cache_describe(const neap_context *context, neap_cache_stats *stats,
                                         neap_error *error);

/* Frees every entry that no plan reads. */
NEAP_API void neap_cache_clear(neap_context *context);

#endif
