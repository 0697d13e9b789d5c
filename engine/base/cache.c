#include "base/cache.h"

#include "base/checked.h"
#include "base/context.h"
#include "base/table.h"
#include <pthread.h>
#include <string.h>

enum { BUCKETS = 128 };

/* One block: this, then the key, then the result. */
typedef struct entry {
    np_cache *cache;
    struct entry *next;          /* in its bucket */
    struct entry *newer, *older; /* while it has no users */
    size_t users;
    np_edition source;
    size_t key_bytes[2];
    size_t bytes;
    char *result;
} entry;

/* Nothing is allocated under the lock, since the heap takes it to make room. */
struct np_cache {
    atomic_size_t references;
    np_heap *heap;
    uint64_t maker;
    _Atomic uint64_t serial;

    pthread_mutex_t lock;
    neap_cache_stats stats;
    entry idle; /* the head of a ring: its `newer` is the oldest */
    entry *buckets[BUCKETS];
};

static bool same_identity(np_identity a, np_identity b)
{
    return a.maker == b.maker && a.serial == b.serial;
}

static entry **bucket_of(np_cache *cache, np_identity identity)
{
    return &cache->buckets[(identity.maker + identity.serial) % BUCKETS];
}

static void leave_ring(entry *e)
{
    e->newer->older = e->older;
    e->older->newer = e->newer;
}

static void discard(np_cache *cache, entry *unused)
{
    entry **link = bucket_of(cache, unused->source.identity);
    while (*link != unused) {
        link = &(*link)->next;
    }
    *link = unused->next;
    leave_ring(unused);
    cache->stats.entries--;
    cache->stats.bytes -= unused->bytes;
    neap_free(unused);
}

static bool discard_oldest(np_cache *cache)
{
    bool any = cache->idle.newer != &cache->idle;
    if (any) {
        discard(cache, cache->idle.newer);
    }
    return any;
}

/* Of the unused entries that were made from this tensor, keeps only those of one version. */
static void discard_outdated(np_cache *cache, np_identity identity, const uint64_t *current)
{
    for (entry *e = *bucket_of(cache, identity), *next; e; e = next) {
        next = e->next;
        if (e->users == 0 && same_identity(e->source.identity, identity) &&
            (!current || e->source.version != *current)) {
            discard(cache, e);
        }
    }
}

static bool make_room(void *argument)
{
    np_cache *cache = argument;
    pthread_mutex_lock(&cache->lock);
    bool made = discard_oldest(cache);
    cache->stats.evictions += made;
    pthread_mutex_unlock(&cache->lock);
    return made;
}

static void stop_using(void *argument)
{
    entry *e = argument;
    np_cache *cache = e->cache;
    pthread_mutex_lock(&cache->lock);
    if (--e->users == 0) {
        cache->stats.bytes_in_use -= e->bytes;
        e->newer = &cache->idle;
        e->older = cache->idle.older;
        e->newer->older = e->older->newer = e;
        /* What can never fit does not push the others out on its way. */
        if (e->bytes > cache->stats.limit) {
            discard(cache, e);
            cache->stats.evictions++;
        }
        while (cache->stats.bytes - cache->stats.bytes_in_use > cache->stats.limit) {
            cache->stats.evictions += discard_oldest(cache);
        }
    }
    pthread_mutex_unlock(&cache->lock);
}

static bool answers(const entry *e, const np_cache_request *request)
{
    bool same = same_identity(e->source.identity, request->source.identity) &&
                e->source.version == request->source.version && e->bytes == request->bytes;
    const char *key = (const char *)(e + 1);
    for (size_t i = 0; same && i < NP_COUNT(request->key); key += e->key_bytes[i++]) {
        const neap_bytes *part = &request->key[i];
        same = e->key_bytes[i] == part->count &&
               (part->count == 0 || memcmp(key, part->data, part->count) == 0);
    }
    return same;
}

/* Starts using the entry that answers the request. Failing that it adds `made`, if there is one. */
static entry *use_entry(np_cache *cache, const np_cache_request *request, entry *made)
{
    pthread_mutex_lock(&cache->lock);
    entry **bucket = bucket_of(cache, request->source.identity);
    entry *e = *bucket;
    while (e && !answers(e, request)) {
        e = e->next;
    }
    if (e && e->users == 0) {
        leave_ring(e);
    } else if (!e && made) {
        discard_outdated(cache, request->source.identity, &request->source.version);
        made->next = *bucket;
        e = *bucket = made;
        cache->stats.entries++;
        cache->stats.bytes += e->bytes;
    }
    if (e && e->users++ == 0) {
        cache->stats.bytes_in_use += e->bytes;
    }
    cache->stats.hits += e && !made;
    cache->stats.misses += made != NULL;
    pthread_mutex_unlock(&cache->lock);
    return e;
}

static entry *make_entry(np_cache *cache, np_trap *trap, const np_cache_request *request)
{
    const neap_bytes *key = request->key;
    size_t head =
        (size_t)np_round_up((int64_t)(sizeof(entry) + key[0].count + key[1].count), NP_ALIGNMENT);
    void *memory;
    np_check(trap, np_heap_allocate(cache->heap, head + request->bytes, &memory, trap->error));
    entry *made = memory;
    *made = (entry){.cache = cache,
                    .source = request->source,
                    .key_bytes = {key[0].count, key[1].count},
                    .bytes = request->bytes,
                    .result = (char *)memory + head};
    char *at = (char *)(made + 1);
    for (size_t i = 0; i < NP_COUNT(request->key); at += key[i++].count) {
        if (key[i].count > 0) {
            memcpy(at, key[i].data, key[i].count);
        }
    }
    neap_status status = request->fill(request->user, made->result);
    if (status != NEAP_OK) {
        neap_free(made);
        np_propagate(trap, status);
    }
    return made;
}

/* Two threads that miss at once both do the work, and neither waits for the other. */
const void *np_cache_obtain(np_cache *cache, np_region *holder, const np_cache_request *request)
{
    entry *e = use_entry(cache, request, NULL);
    if (!e) {
        entry *made = make_entry(cache, holder->trap, request);
        e = use_entry(cache, request, made);
        if (e != made) {
            neap_free(made);
        }
    }
    np_region_defer(holder, stop_using, e);
    return e->result;
}

neap_status np_cache_create(np_heap *heap, size_t limit, np_cache **cache, neap_error *error)
{
    void *memory;
    neap_status status = np_heap_allocate(heap, sizeof **cache, &memory, error);
    np_cache *made = *cache = memory;
    if (status != NEAP_OK) {
        return status;
    }
    *made = (np_cache){.references = 1,
                       .heap = heap,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .stats.limit = limit,
                       .idle = {.newer = &made->idle, .older = &made->idle}};
    /* No two caches begin at one address at one time. */
    made->maker = np_hash((uint64_t)np_clock(), &memory, sizeof memory);
    np_heap_on_shortage(heap, make_room, made);
    return NEAP_OK;
}

static void release(np_cache *cache)
{
    if (atomic_fetch_sub_explicit(&cache->references, 1, memory_order_acq_rel) == 1) {
        pthread_mutex_destroy(&cache->lock);
        neap_free(cache);
    }
}

static void clear(np_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    while (discard_oldest(cache)) {
    }
    pthread_mutex_unlock(&cache->lock);
}

void np_cache_close(np_cache *cache)
{
    if (cache) {
        np_heap_on_shortage(cache->heap, NULL, NULL);
        clear(cache);
        release(cache);
    }
}

np_identity np_cache_enrol(np_cache *cache)
{
    atomic_fetch_add_explicit(&cache->references, 1, memory_order_relaxed);
    return (np_identity){cache->maker,
                         atomic_fetch_add_explicit(&cache->serial, 1, memory_order_relaxed)};
}

void np_cache_retire(np_cache *cache, np_identity identity)
{
    pthread_mutex_lock(&cache->lock);
    discard_outdated(cache, identity, NULL);
    pthread_mutex_unlock(&cache->lock);
    release(cache);
}

void neap_cache_clear(neap_context *context)
{
    if (context) {
        clear(context->cache);
    }
}

neap_status neap_cache_describe(const neap_context *context, neap_cache_stats *stats,
                                neap_error *error)
{
    if (!context || !stats || stats->size < sizeof stats->size) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "this needs a context, and a neap_cache_stats with its size set");
    }
    np_cache *cache = context->cache;
    pthread_mutex_lock(&cache->lock);
    neap_cache_stats all = cache->stats;
    pthread_mutex_unlock(&cache->lock);
    all.size = stats->size;
    memcpy(stats, &all, stats->size < sizeof all ? stats->size : sizeof all);
    return NEAP_OK;
}
