/* Memory that was computed from a tensor, kept for whoever needs the same again. An entry is in use
 * while some region holds it. The rest go least recently used first: past the cache's limit, or
 * when the heap runs out. Any thread may use it. */
#ifndef NP_BASE_CACHE_H
#define NP_BASE_CACHE_H

#include "base/region.h"
#include <neap/cache.h>
#include <neap/files.h>

typedef struct np_cache np_cache;

/* Names one tensor. No other gets the same, in any context or at any later time. */
typedef struct np_identity {
    uint64_t maker, serial;
} np_identity;

/* The elements that a tensor had at some time. */
typedef struct np_edition {
    np_identity identity;
    uint64_t version;
} np_edition;

typedef struct np_cache_request {
    np_edition source;
    neap_bytes key[2]; /* all else that decides the result */
    size_t bytes;
    neap_status (*fill)(void *user, void *result); /* explains a failure in the holder's trap */
    void *user;
} np_cache_request;

neap_status np_cache_create(np_heap *heap, size_t limit, np_cache **cache, neap_error *error);

/* By its creator, once no entry is in use. It is empty from then on. */
void np_cache_close(np_cache *cache);

/* Finds or makes the result, which is aligned to NP_ALIGNMENT and stays until `holder` is cleared.
 */
const void *np_cache_obtain(np_cache *cache, np_region *holder, const np_cache_request *request);

/* Each identity keeps its cache alive until it is retired, which frees the entries made from it. */
np_identity np_cache_enrol(np_cache *cache);
void np_cache_retire(np_cache *cache, np_identity identity);

#endif
