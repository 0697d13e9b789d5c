#include "backends/cpu/contraction/derived.h"

#include "runtime/provenance.h"

#include <string.h>

typedef struct making {
    const np_derivation *derivation;
    const np_provenance *from;
    np_region passing; /* holds a source that is computed only for this */
    void *result;
} making;

static void compute_and_fill(void *argument)
{
    making *m = argument;
    const np_buffer *source = m->derivation->source;
    const void *elements = source->data;
    if (m->from->compute) {
        void *computed = np_region_bulk(&m->passing, (size_t)source->bytes);
        m->from->compute(source->data, computed);
        elements = computed;
    }
    m->derivation->fill(m->derivation->user, elements, m->result);
}

static neap_status make(void *user, void *result)
{
    making *m = user;
    m->result = result;
    neap_status status = np_protect(m->passing.trap, compute_and_fill, m);
    np_region_free(&m->passing);
    return status;
}

static const void *obtain(np_sink *sink, const np_derivation *derivation)
{
    np_sink_need_data(sink, derivation->source);
    const void *source = derivation->source->data;
    const np_provenance *from =
        sink->provenance ? np_provenance_find(sink->provenance, source) : NULL;
    if (!from) {
        void *result = np_region_bulk(sink->lasting, derivation->bytes);
        derivation->fill(derivation->user, source, result);
        return result;
    }
    making m = {derivation, from, {.heap = sink->context->heap, .trap = sink->trap}};
    np_cache_request request = {from->source,
                                {from->formula, {derivation->recipe, derivation->recipe_bytes}},
                                derivation->bytes,
                                make,
                                &m};
    return np_cache_obtain(sink->context->cache, sink->lasting, &request);
}

/* The plan's own table comes first: a range compiles again inside a run, which takes no lock. */
const void *np_derive(np_sink *sink, const np_derivation *derivation)
{
    struct {
        char tag[8];
        const np_buffer *source;
    } head = {"derived", derivation->source};
    size_t key_bytes = sizeof head + derivation->recipe_bytes;
    char *key = NP_NEW(sink->work, char, key_bytes);
    memcpy(key, &head, sizeof head);
    memcpy(key + sizeof head, derivation->recipe, derivation->recipe_bytes);
    const void *result = np_table_get(&sink->compiled, key, key_bytes);
    if (!result) {
        result = obtain(sink, derivation);
        *np_table_place(&sink->compiled, sink->lasting, key, key_bytes) = (void *)result;
    }
    return result;
}
