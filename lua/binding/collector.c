#include "collector.h"
#include "arguments.h"
#include "check.h"
#include "errors.h"
#include <limits.h>
#include <string.h>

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

static void collect_in_full(lua_State *L, npl_module *m)
{
    m->unreported_bytes = 0;
    lua_gc(L, LUA_GCCOLLECT);
    m->settled_bytes = m->live_bytes;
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
    if (is_full) {
        collect_in_full(L, m);
        return;
    }
    size_t kilobytes = m->unreported_bytes / 1024;
    m->unreported_bytes = 0;
    lua_gc(L, LUA_GCSTEP, kilobytes < INT_MAX ? (int)kilobytes : INT_MAX);
}

void npl_forget_plans(npl_module *m)
{
    neap_immediate_release(m->immediate);
    m->immediate = NULL;
}

static bool lacks_memory(const neap_error *error)
{
    return error->code == NEAP_ERROR_MEMORY ||
           (error->code == NEAP_ERROR_LIMIT && strstr(error->message, "the memory limit"));
}

bool npl_reclaim(lua_State *L, npl_module *m, const neap_context *context, const neap_error *error)
{
    if (!lacks_memory(error) || npl_is_in_finalizer(L)) {
        return false;
    }
    neap_context *held = neap_context_retain((neap_context *)context);
    size_t before = neap_context_memory_used(held);
    npl_arguments_end(m);
    if (lua_gc(L, LUA_GCISRUNNING)) {
        collect_in_full(L, m);
    }
    if (!m->caller) {
        npl_release_postponed(m);
        npl_forget_plans(m);
    }
    bool has_room = neap_context_memory_used(held) < before;
    neap_context_release(held);
    return has_room;
}

void npl_recover(lua_State *L, npl_module *m, const neap_context *context, const neap_error *error)
{
    /* The script must not see its callbacks run twice. */
    bool may_repeat = !m->is_repeating && !m->has_called_back;
    if (!npl_reclaim(L, m, context, error) || !may_repeat) {
        npl_fail(L, "%s", error->message);
    }
}

int npl_repeat(lua_State *L, npl_module *m, int count)
{
    lua_Debug frame;
    int top = lua_gettop(L);
    npl_make_room(L, (size_t)count);
    lua_getstack(L, 0, &frame);
    lua_getinfo(L, "f", &frame);
    for (int i = 1; i <= count; i++) {
        lua_pushvalue(L, i);
    }
    m->is_repeating = true;
    int result = lua_pcall(L, count, LUA_MULTRET, 0);
    m->is_repeating = false;
    return result == LUA_OK ? lua_gettop(L) - top : lua_error(L);
}
