/* Opening the module in a Lua state, and shutting it down with the state. */
#include "binding.h"
#include "calls.h"
#include "collector.h"
#include "errors.h"
#include <neap/lua.h>
#include <string.h>

/* Their addresses are the registry's keys for the module's table and its state. */
static const char registry_key = 0, module_key = 0;

void npl_push_module(lua_State *L)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &module_key);
}

npl_module *npl_find_module(lua_State *L)
{
    npl_push_module(L);
    npl_module *m = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return m && m->context ? m : NULL;
}

static int shut_down(lua_State *L)
{
    npl_module *m = lua_touserdata(L, 1);
    npl_arguments_end(m);
    npl_release_all(m);
    npl_forget_plans(m);
    npl_release_gate(m->gate);
    neap_context_release(m->context);
    m->gate = NULL;
    m->context = NULL;
    return 0;
}

static npl_module *push_module(lua_State *L)
{
    npl_module *m = lua_newuserdatauv(L, sizeof *m, 0);
    memset(m, 0, sizeof *m);
    npl_link_clear(&m->loans);
    npl_link_clear(&m->jobs);
    lua_newtable(L);
    lua_pushcfunction(L, shut_down);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    return m;
}

/* The module's context is its own, so that states which share the host's keep their operations and
 * their rules apart. */
static neap_status derive_context(npl_module *m, const neap_lua_options *options, neap_error *error)
{
    neap_context *parent = neap_context_retain(options->context);
    neap_status status = parent ? NEAP_OK : neap_context_create(NULL, &parent, error);
    if (status == NEAP_OK) {
        neap_derive_options rules = {.size = sizeof rules,
                                     .reader = options->reader,
                                     .sandboxed = options->sandboxed,
                                     .time_limit_ms = options->time_limit_ms};
        status = neap_context_derive(parent, &rules, &m->context, error);
    }
    neap_context_release(parent);
    return status;
}

static neap_status start(npl_module *m, const neap_lua_options *options, neap_error *error)
{
    neap_status status = derive_context(m, options, error);
    return status == NEAP_OK ? npl_create_gate(m, error) : status;
}

static int get_missing(lua_State *L)
{
    enum { TABLE = 2 };
    if (npl_find_own_operation(L, lua_upvalueindex(TABLE), false)) {
        return 1;
    }
    npl_fail_field(L, "function or operation", lua_upvalueindex(TABLE));
}

/* The registry keeps the table, so the module is finalized only when the state closes. */
static void push_table(lua_State *L, int module)
{
    const luaL_Reg *const parts[] = {npl_tensor_functions,     npl_file_functions,
                                     npl_graph_functions,      npl_context_functions,
                                     npl_catalogue_functions,  npl_clock_functions,
                                     npl_definition_functions, npl_advice_functions};
    lua_newtable(L);
    npl_set_operations(L, module);
    npl_define_classes(L, module, lua_gettop(L));
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        npl_set_functions(L, module, parts[i]);
    }
    npl_set_text(L, "version", neap_version());

    lua_newtable(L);
    lua_pushvalue(L, module);
    lua_pushvalue(L, -3);
    lua_pushcclosure(L, get_missing, 2);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);

    lua_pushvalue(L, module);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &module_key);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &registry_key);
}

void npl_push_module_table(lua_State *L)
{
    lua_rawgetp(L, LUA_REGISTRYINDEX, &registry_key);
}

int luaopen_neap(lua_State *L)
{
    luaL_checkversion(L);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &registry_key) == LUA_TNIL) {
        neap_error error;
        npl_try(L, start(push_module(L), &(neap_lua_options){0}, &error), &error);
        push_table(L, lua_gettop(L));
    }
    return 1;
}

typedef struct opening {
    neap_lua_options options;
    neap_error *error;
    neap_status status;
} opening;

static int open_protected(lua_State *L)
{
    opening *request = lua_touserdata(L, 1);
    luaL_checkversion(L);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &registry_key) != LUA_TNIL) {
        request->status = neap_error_set(request->error, NEAP_ERROR_ARGUMENT, NULL,
                                         "neap is already open in this Lua state");
        return 0;
    }
    /* Whatever can fail for package.loaded does so before the module counts as open. */
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    int loaded = lua_gettop(L);
    lua_pushboolean(L, false);
    lua_setfield(L, loaded, "neap");

    request->status = start(push_module(L), &request->options, request->error);
    if (request->status == NEAP_OK) {
        push_table(L, lua_gettop(L));
        lua_setfield(L, loaded, "neap");
    }
    return 0;
}

neap_status neap_lua_open(lua_State *L, const neap_lua_options *options, neap_error *error)
{
    opening request = {.error = error};
    if (options && (options->size < offsetof(neap_lua_options, sandboxed) ||
                    options->size > sizeof *options)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "the options' size must be sizeof(neap_lua_options)");
    }
    if (options) {
        memcpy(&request.options, options, options->size);
    }
    neap_status status = npl_protect(L, open_protected, &request, 0, "open neap", error);
    return status != NEAP_OK ? status : request.status;
}
