#include "object.h"
#include "collector.h"
#include "errors.h"
#include "jobs.h"
#include "loans.h"
#include <neap/profile.h>
#include <string.h>

const char *npl_kind_name(npl_kind kind)
{
    static const char *const names[NPL_KIND_COUNT] = {
        "tensor",        "graph value", "graph",  "pipeline", "context", "job",
        "advisory list", "profile",     "bundle", "batch",    "loan"};
    return names[kind];
}

static void release_batch(npl_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        neap_tensor_release(batch->tensors[i]);
    }
    neap_free(batch);
}

static void release(npl_kind kind, void *handle)
{
    switch (kind) {
    case NPL_TENSOR:
        neap_tensor_release(handle);
        break;
    case NPL_GRAPH:
        neap_graph_release(handle);
        break;
    case NPL_PIPELINE:
        neap_pipeline_release(handle);
        break;
    case NPL_CONTEXT:
        neap_context_release(handle);
        break;
    case NPL_JOB:
        npl_release_job(handle);
        break;
    case NPL_ADVISORIES:
        neap_advisories_release(handle);
        break;
    case NPL_PROFILE:
        neap_profile_release(handle);
        break;
    case NPL_BUNDLE:
        neap_bundle_release(handle);
        break;
    case NPL_BATCH:
        release_batch(handle);
        break;
    case NPL_LOAN:
        npl_release_loan(handle);
        break;
    default:
        break;
    }
}

static void *retain(npl_kind kind, void *handle)
{
    switch (kind) {
    case NPL_TENSOR:
        return neap_tensor_retain(handle);
    case NPL_GRAPH:
        return neap_graph_retain(handle);
    case NPL_PIPELINE:
        return neap_pipeline_retain(handle);
    default:
        return neap_context_retain(handle);
    }
}

static bool add_slots(npl_module *m, neap_error *error)
{
    size_t count = m->slot_count ? 2 * m->slot_count : 64;
    void *memory;
    if (neap_allocate(m->context, count * sizeof(npl_slot), &memory, error)) {
        return false;
    }
    npl_slot *slots = memory;
    if (m->slots) {
        memcpy(slots, m->slots, m->slot_count * sizeof *slots);
        neap_free(m->slots);
    }
    for (size_t i = m->slot_count; i < count; i++) {
        slots[i] = (npl_slot){.next = i + 1};
    }
    m->slots = slots;
    m->slot_count = count;
    return true;
}

void npl_adopt_as(lua_State *L, npl_module *m, npl_object *object, npl_kind kind, void *handle,
                  size_t bytes)
{
    neap_error error;
    if (m->first_free == m->slot_count && !add_slots(m, &error)) {
        release(kind, handle);
        npl_raise(L, &error);
    }
    npl_slot *slot = &m->slots[m->first_free];
    object->handle = handle;
    object->slot = m->first_free;
    m->first_free = slot->next;
    *slot = (npl_slot){.handle = handle, .kind = kind, .serial = m->serial++};
    npl_weigh(m, object, bytes);
}

void npl_adopt(lua_State *L, npl_module *m, npl_object *object, void *handle, size_t bytes)
{
    npl_adopt_as(L, m, object, object->kind, handle, bytes);
}

void npl_adopt_tensor(lua_State *L, npl_module *m, npl_object *object, neap_tensor *tensor)
{
    npl_adopt(L, m, object, tensor, npl_tensor_weight(tensor));
}

static void free_slot(npl_module *m, size_t index)
{
    npl_slot slot = m->slots[index];
    m->slots[index] = (npl_slot){.next = m->first_free};
    m->first_free = index;
    release(slot.kind, slot.handle);
}

static void close_object(npl_module *m, npl_object *object)
{
    void *handle = object->handle;
    object->handle = NULL;
    object->loan = NULL;
    if (!handle || !m->context || object->kind == NPL_VALUE) {
        return;
    }
    npl_weigh(m, object, 0);
    if (m->slots[object->slot].serial >= m->call_serial) {
        free_slot(m, object->slot);
        return;
    }
    m->slots[object->slot].next = m->first_postponed;
    m->first_postponed = object->slot;
    m->postponed_count++;
}

void npl_release_postponed(npl_module *m)
{
    for (; m->postponed_count > 0; m->postponed_count--) {
        size_t index = m->first_postponed;
        m->first_postponed = m->slots[index].next;
        free_slot(m, index);
    }
}

npl_module *npl_enter(lua_State *L)
{
    npl_module *m = lua_touserdata(L, lua_upvalueindex(1));
    if (!m->context) {
        npl_fail(L, "neap has shut down, as its Lua state is closing");
    }
    if (m->postponed_count > 0 && !m->caller) {
        npl_release_postponed(m);
    }
    return m;
}

int npl_close(lua_State *L)
{
    npl_module *m = lua_touserdata(L, lua_upvalueindex(1));
    npl_object *object = npl_test(L, m, 1);
    if (!object) {
        npl_fail_kind(L, 1, "what is closed", "one of Neap's objects");
    }
    close_object(m, object);
    return 0;
}

void npl_release_all(npl_module *m)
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

void npl_define_kind(lua_State *L, int module, npl_kind kind)
{
    npl_module *m = lua_touserdata(L, module);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    m->metatable_refs[kind] = luaL_ref(L, LUA_REGISTRYINDEX);
    m->metatables[kind] = lua_topointer(L, -1);

    lua_pushstring(L, npl_kind_name(kind));
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__name");
    lua_setfield(L, -2, "__metatable");

    lua_pushvalue(L, module);
    lua_pushcclosure(L, npl_close, 1);
    if (kind != NPL_VALUE) {
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, "__gc");
    }
    lua_setfield(L, -2, "__close");
}

npl_object *npl_new(lua_State *L, npl_module *m, npl_kind kind)
{
    /* A value keeps its graph, and a pipeline its on_advisory. */
    int kept = kind == NPL_JOB ? NPL_JOB_VALUES : kind == NPL_VALUE || kind == NPL_PIPELINE;
    npl_object *object = lua_newuserdatauv(L, sizeof *object, kept);
    *object = (npl_object){.kind = kind};
    lua_rawgeti(L, LUA_REGISTRYINDEX, m->metatable_refs[kind]);
    lua_setmetatable(L, -2);
    return object;
}

npl_object *npl_guard(lua_State *L, npl_module *m, npl_kind kind)
{
    npl_object *object = npl_new(L, m, kind);
    lua_toclose(L, -1);
    return object;
}

npl_batch *npl_fill_batch(lua_State *L, npl_module *m, npl_object *object, size_t count)
{
    neap_error error;
    void *memory;
    size_t bytes = sizeof(npl_batch) + count * sizeof(neap_tensor *);
    npl_try(L, neap_allocate(m->context, bytes, &memory, &error), &error);
    npl_batch *batch = memset(memory, 0, bytes);
    batch->count = count;
    npl_adopt(L, m, object, batch, 0);
    return batch;
}

npl_object *npl_test(lua_State *L, const npl_module *m, int index)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) {
        return NULL;
    }
    const void *metatable = lua_topointer(L, -1);
    lua_pop(L, 1);
    for (int kind = 0; kind < NPL_KIND_COUNT; kind++) {
        if (metatable == m->metatables[kind]) {
            return lua_touserdata(L, index);
        }
    }
    return NULL;
}

const char *npl_ending(const npl_object *object)
{
    if (!object->handle || (object->graph && !object->graph->handle)) {
        return "closed";
    }
    return object->loan && !object->loan->tensor ? "detached" : NULL;
}

void *npl_handle(lua_State *L, const npl_object *object)
{
    if (!npl_ending(object)) {
        return object->handle;
    }
    if (object->loan) {
        npl_fail(L, "the tensor is detached, as the host has taken its memory back; t:copy() makes "
                    "one that lasts");
    }
    npl_fail(L, "the %s is closed", object->handle ? "value's graph" : npl_kind_name(object->kind));
}

void *npl_check(lua_State *L, const npl_module *m, int index, npl_kind kind, const char *what)
{
    const npl_object *object = npl_test(L, m, index);
    if (!object || object->kind != kind) {
        index = lua_absindex(L, index);
        const char *given = npl_describe(L, index);
        npl_fail(L, "%s must be a %s, not %s", what, npl_kind_name(kind), given);
    }
    return npl_handle(L, object);
}

void *npl_hold(lua_State *L, npl_module *m, int index, npl_kind kind, const char *what)
{
    index = lua_absindex(L, index);
    npl_check(L, m, index, kind, what);
    npl_object *guard = npl_guard(L, m, kind);
    void *handle = npl_check(L, m, index, kind, what);
    npl_adopt(L, m, guard, retain(kind, handle), 0);
    return handle;
}

neap_context *npl_hold_context(lua_State *L, npl_module *m, int index)
{
    return lua_isnil(L, index) ? m->context : npl_hold(L, m, index, NPL_CONTEXT, "the context");
}
