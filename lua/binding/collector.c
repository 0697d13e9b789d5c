#include "collector.h"
#include <limits.h>

enum { TENSOR_OVERHEAD = 256, STEP_BYTES = 1 << 20, FULL_COLLECTION_BYTES = 64 << 20 };

void npl_weigh(npl_module *m, npl_object *object, size_t bytes)
{
    m->live_bytes = m->live_bytes - object->bytes + bytes;
    if (bytes > object->bytes) {
        m->unreported_bytes += bytes - object->bytes;
    } else if (m->live_bytes < m->settled_bytes) {
        m->settled_bytes = m->live_bytes;
    }
    object->bytes = bytes;
}

size_t npl_tensor_weight(const neap_tensor *tensor)
{
    return (neap_tensor_is_borrowed(tensor) ? 0 : neap_tensor_bytes(tensor)) + TENSOR_OVERHEAD;
}

size_t npl_growth(const neap_context *context, size_t before)
{
    size_t now = neap_context_memory_used(context);
    return now > before ? now - before : 0;
}

void npl_reweigh(npl_module *m, npl_object *object, const neap_context *context, size_t before)
{
    size_t now = neap_context_memory_used(context);
    size_t bytes = object->bytes + now > before ? object->bytes + now - before : 0;
    /* Other threads may share the context, and their allocations must not pile up here. */
    npl_weigh(m, object, !object->handle ? 0 : bytes < now ? bytes : now);
}

/* Steps alone fall behind in generational mode, which never revisits what has grown old. */
static bool needs_full_collection(const npl_module *m, const neap_context *context)
{
    size_t possible_garbage = m->live_bytes - m->settled_bytes;
    if (m->live_bytes > FULL_COLLECTION_BYTES && possible_garbage > m->settled_bytes) {
        return true;
    }
    size_t limit = neap_context_describe(context)->memory_limit;
    return neap_context_memory_used(context) + possible_garbage > limit;
}

void npl_collect(lua_State *L, npl_module *m, const neap_context *context)
{
    bool is_full = needs_full_collection(m, context);
    if (!is_full && m->unreported_bytes < STEP_BYTES) {
        return;
    }
    /* The script has stopped the collector, or this is a finalizer. */
    if (lua_gc(L, LUA_GCISRUNNING) != 1) {
        return;
    }
    size_t kilobytes = m->unreported_bytes / 1024;
    m->unreported_bytes = 0;
    if (is_full) {
        lua_gc(L, LUA_GCCOLLECT);
        m->settled_bytes = m->live_bytes;
    } else {
        lua_gc(L, LUA_GCSTEP, kilobytes < INT_MAX ? (int)kilobytes : INT_MAX);
    }
}
