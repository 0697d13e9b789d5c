#include "object.h"
#include "collector.h"
#include "errors.h"
#include <string.h>

nl_module *nl_enter(lua_State *L)
{
    nl_module *m = lua_touserdata(L, lua_upvalueindex(1));
    if (!m->context) {
        nl_fail(L, "neap has shut down, as its Lua state is closing");
    }
    return m;
}

const char *nl_kind_name(nl_kind kind)
{
    static const char *const names[NL_KIND_COUNT] = {"tensor",   "graph value", "graph",
                                                     "pipeline", "context",     "advisory list",
                                                     "bundle",   "batch"};
    return names[kind];
}

static void release_batch(nl_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        neap_tensor_release(batch->tensors[i]);
    }
    neap_free(batch);
}

static void release(nl_kind kind, void *handle)
{
    switch (kind) {
    case NL_TENSOR:
        neap_tensor_release(handle);
        break;
    case NL_GRAPH:
        neap_graph_release(handle);
        break;
    case NL_PIPELINE:
        neap_pipeline_release(handle);
        break;
    case NL_CONTEXT:
        neap_context_release(handle);
        break;
    case NL_ADVISORIES:
        neap_advisories_release(handle);
        break;
    case NL_BUNDLE:
        neap_bundle_release(handle);
        break;
    case NL_BATCH:
        release_batch(handle);
        break;
    default:
        break;
    }
}

static void *retain(nl_kind kind, void *handle)
{
    switch (kind) {
    case NL_TENSOR:
        return neap_tensor_retain(handle);
    case NL_GRAPH:
        return neap_graph_retain(handle);
    case NL_PIPELINE:
        return neap_pipeline_retain(handle);
    default:
        return neap_context_retain(handle);
    }
}

static bool add_slots(nl_module *m)
{
    size_t count = m->slot_count ? 2 * m->slot_count : 64;
    void *memory;
    if (neap_allocate(m->context, count * sizeof(nl_slot), &memory, NULL)) {
        return false;
    }
    nl_slot *slots = memory;
    if (m->slots) {
        memcpy(slots, m->slots, m->slot_count * sizeof *slots);
        neap_free(m->slots);
    }
    for (size_t i = m->slot_count; i < count; i++) {
        slots[i] = (nl_slot){.next_free = i + 1};
    }
    m->slots = slots;
    m->slot_count = count;
    return true;
}

void nl_adopt(lua_State *L, nl_module *m, nl_object *object, void *handle, size_t bytes)
{
    if (m->first_free == m->slot_count && !add_slots(m)) {
        release(object->kind, handle);
        nl_fail(L, "not enough memory for another %s", nl_kind_name(object->kind));
    }
    nl_slot *slot = &m->slots[m->first_free];
    object->handle = handle;
    object->slot = m->first_free;
    m->first_free = slot->next_free;
    *slot = (nl_slot){.handle = handle, .kind = object->kind};
    nl_weigh(m, object, bytes);
}

void nl_adopt_tensor(lua_State *L, nl_module *m, nl_object *object, neap_tensor *tensor)
{
    nl_adopt(L, m, object, tensor, nl_tensor_weight(tensor));
}

static void close_object(nl_module *m, nl_object *object)
{
    void *handle = object->handle;
    object->handle = NULL;
    if (!handle || !m->context || object->kind == NL_VALUE) {
        return;
    }
    m->slots[object->slot] = (nl_slot){.next_free = m->first_free};
    m->first_free = object->slot;
    nl_weigh(m, object, 0);
    release(object->kind, handle);
}

int nl_close(lua_State *L)
{
    nl_module *m = lua_touserdata(L, lua_upvalueindex(1));
    nl_object *object = nl_test(L, m, 1);
    if (!object) {
        nl_fail_kind(L, 1, "what is closed", "one of Neap's objects");
    }
    close_object(m, object);
    return 0;
}

void nl_release_all(nl_module *m)
{
    for (size_t i = 0; i < m->slot_count; i++) {
        if (m->slots[i].handle) {
            release(m->slots[i].kind, m->slots[i].handle);
        }
    }
    neap_free(m->slots);
    m->slots = NULL;
    m->slot_count = m->first_free = 0;
}

void nl_define_kind(lua_State *L, int module, nl_kind kind)
{
    nl_module *m = lua_touserdata(L, module);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    m->metatable_refs[kind] = luaL_ref(L, LUA_REGISTRYINDEX);
    m->metatables[kind] = lua_topointer(L, -1);

    lua_pushstring(L, nl_kind_name(kind));
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__name");
    lua_setfield(L, -2, "__metatable");

    lua_pushvalue(L, module);
    lua_pushcclosure(L, nl_close, 1);
    if (kind != NL_VALUE) {
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, "__gc");
    }
    lua_setfield(L, -2, "__close");
}

nl_object *nl_new(lua_State *L, nl_module *m, nl_kind kind)
{
    nl_object *object = lua_newuserdatauv(L, sizeof *object, kind == NL_VALUE ? 1 : 0);
    *object = (nl_object){.kind = kind};
    lua_rawgeti(L, LUA_REGISTRYINDEX, m->metatable_refs[kind]);
    lua_setmetatable(L, -2);
    return object;
}

nl_object *nl_guard(lua_State *L, nl_module *m, nl_kind kind)
{
    nl_object *object = nl_new(L, m, kind);
    lua_toclose(L, -1);
    return object;
}

nl_batch *nl_fill_batch(lua_State *L, nl_module *m, nl_object *object, size_t count)
{
    neap_error error;
    void *memory;
    size_t bytes = sizeof(nl_batch) + count * sizeof(neap_tensor *);
    nl_try(L, neap_allocate(m->context, bytes, &memory, &error), &error);
    nl_batch *batch = memset(memory, 0, bytes);
    batch->count = count;
    nl_adopt(L, m, object, batch, 0);
    return batch;
}

nl_object *nl_test(lua_State *L, const nl_module *m, int index)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) {
        return NULL;
    }
    const void *metatable = lua_topointer(L, -1);
    lua_pop(L, 1);
    for (int kind = 0; kind < NL_KIND_COUNT; kind++) {
        if (metatable == m->metatables[kind]) {
            return lua_touserdata(L, index);
        }
    }
    return NULL;
}

void *nl_handle(lua_State *L, const nl_object *object)
{
    if (!object->handle) {
        nl_fail(L, "the %s is closed", nl_kind_name(object->kind));
    }
    if (object->graph && !object->graph->handle) {
        nl_fail(L, "the value's graph is closed");
    }
    return object->handle;
}

void *nl_check(lua_State *L, const nl_module *m, int index, nl_kind kind, const char *what)
{
    const nl_object *object = nl_test(L, m, index);
    if (!object || object->kind != kind) {
        index = lua_absindex(L, index);
        const char *given = nl_describe(L, index);
        nl_fail(L, "%s must be a %s, not %s", what, nl_kind_name(kind), given);
    }
    return nl_handle(L, object);
}

void *nl_hold(lua_State *L, nl_module *m, int index, nl_kind kind, const char *what)
{
    index = lua_absindex(L, index);
    nl_check(L, m, index, kind, what);
    nl_object *guard = nl_guard(L, m, kind);
    void *handle = nl_check(L, m, index, kind, what);
    nl_adopt(L, m, guard, retain(kind, handle), 0);
    return handle;
}

neap_context *nl_hold_context(lua_State *L, nl_module *m, int index)
{
    return lua_isnil(L, index) ? m->context : nl_hold(L, m, index, NL_CONTEXT, "the context");
}
