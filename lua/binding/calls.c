#include "calls.h"
#include "arguments.h"
#include <pthread.h>
#include <stdatomic.h>

/* Each level takes about 60 KB of the C stack. */
enum { MOST_CALLBACK_DEPTH = 16 };

struct npl_gate {
    atomic_int references;
    atomic_uintptr_t thread; /* the one that is inside a call, or 0 */
    npl_module *module;      /* for that thread only */
};

static uintptr_t this_thread(void)
{
    return (uintptr_t)pthread_self();
}

npl_call npl_begin_call(lua_State *L, npl_module *m)
{
    npl_call call = {m, m->caller, m->call_serial, m->spill};
    m->caller = L;
    m->call_serial = m->serial;
    m->spill = NULL;
    m->has_called_back = false;
    npl_end_streak(&m->loops);
    atomic_store_explicit(&m->gate->thread, this_thread(), memory_order_relaxed);
    return call;
}

void npl_end_call(npl_call call)
{
    npl_module *m = call.module;
    npl_arguments_end(m);
    m->caller = call.caller;
    m->call_serial = call.serial;
    m->spill = call.spill;
    if (!m->caller) {
        atomic_store_explicit(&m->gate->thread, 0, memory_order_relaxed);
    }
}

neap_status npl_create_gate(npl_module *m, neap_error *error)
{
    void *memory;
    neap_status status = neap_allocate(m->context, sizeof *m->gate, &memory, error);
    if (status == NEAP_OK) {
        m->gate = memory;
        atomic_init(&m->gate->references, 1);
        atomic_init(&m->gate->thread, 0);
        m->gate->module = m;
    }
    return status;
}

npl_gate *npl_retain_gate(npl_gate *gate)
{
    atomic_fetch_add(&gate->references, 1);
    return gate;
}

void npl_release_gate(npl_gate *gate)
{
    if (gate && atomic_fetch_sub(&gate->references, 1) == 1) {
        neap_free(gate);
    }
}

/* A script may raise any value. */
static int to_message(lua_State *L)
{
    luaL_tolstring(L, 1, NULL);
    return 1;
}

static neap_status call_protected(lua_State *L, lua_CFunction body, void *argument,
                                  neap_error *error)
{
    if (!lua_checkstack(L, 3)) {
        return neap_error_set(error, NEAP_ERROR_MEMORY, NULL, "no memory for Lua's stack");
    }
    int top = lua_gettop(L);
    lua_pushcfunction(L, to_message);
    lua_pushcfunction(L, body);
    lua_pushlightuserdata(L, argument);
    int result = lua_pcall(L, 1, 0, top + 1);
    neap_status status = NEAP_OK;
    if (result != LUA_OK) {
        const char *cause = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "Lua failed";
        neap_status code = result == LUA_ERRMEM ? NEAP_ERROR_MEMORY : NEAP_ERROR_CALLBACK;
        status = neap_error_set(error, code, NULL, "%s", cause);
    }
    lua_settop(L, top);
    return status;
}

neap_status npl_call_back(npl_gate *gate, lua_CFunction body, void *argument, neap_error *error)
{
    if (atomic_load_explicit(&gate->thread, memory_order_relaxed) != this_thread()) {
        return neap_error_set(error, NEAP_ERROR_CALLBACK, NULL,
                              "the operation is written in Lua, so it works only in a call that "
                              "its own Lua state makes");
    }
    npl_module *m = gate->module;
    if (m->callback_depth == MOST_CALLBACK_DEPTH) {
        return neap_error_set(error, NEAP_ERROR_LIMIT, NULL,
                              "Lua operations call each other deeper than the limit of %d levels",
                              MOST_CALLBACK_DEPTH);
    }
    m->callback_depth++;
    neap_status status = call_protected(m->caller, body, argument, error);
    m->callback_depth--;
    m->has_called_back = true;
    return status;
}
