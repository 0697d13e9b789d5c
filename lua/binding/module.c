/* Opening the module in a Lua state, and shutting it down with the state. */
#include "binding.h"
#include "errors.h"
#include <neap/lua.h>

/* Its address is the registry's key for the module's table. */
static const char registry_key = 0;

static int shut_down(lua_State *L)
{
    npl_module *m = lua_touserdata(L, 1);
    npl_arguments_end(m);
    npl_release_all(m);
    neap_immediate_release(m->immediate);
    neap_context_release(m->context);
    m->immediate = NULL;
    m->context = NULL;
    return 0;
}

static npl_module *push_module(lua_State *L)
{
    npl_module *m = lua_newuserdatauv(L, sizeof *m, 0);
    *m = (npl_module){0};
    lua_newtable(L);
    lua_pushcfunction(L, shut_down);
    lua_setfield(L, -2, "__gc");
    lua_setmetatable(L, -2);
    return m;
}

static neap_status start(npl_module *m, neap_context *context, neap_error *error)
{
    if (context) {
        m->context = neap_context_retain(context);
    } else {
        neap_status status = neap_context_create(NULL, &m->context, error);
        if (status != NEAP_OK) {
            return status;
        }
    }
    return neap_immediate_create(m->context, &m->immediate, error);
}

static int refuse_field(lua_State *L)
{
    npl_fail_field(L, "function or operation", lua_upvalueindex(1));
}

/* The registry keeps the table, so the module is finalized only when the state closes. */
static void push_table(lua_State *L, int module)
{
    const luaL_Reg *const parts[] = {npl_tensor_functions,    npl_file_functions,
                                     npl_graph_functions,     npl_context_functions,
                                     npl_catalogue_functions, npl_clock_functions};
    lua_newtable(L);
    npl_set_operations(L, module);
    npl_define_classes(L, module, lua_gettop(L));
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        npl_set_functions(L, module, parts[i]);
    }
    npl_set_text(L, "version", neap_version());

    lua_newtable(L);
    lua_pushvalue(L, -2);
    lua_pushcclosure(L, refuse_field, 1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);

    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &registry_key);
}

int luaopen_neap(lua_State *L)
{
    luaL_checkversion(L);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &registry_key) == LUA_TNIL) {
        neap_error error;
        npl_try(L, start(push_module(L), NULL, &error), &error);
        push_table(L, lua_gettop(L));
    }
    return 1;
}

typedef struct opening {
    neap_context *context;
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

    request->status = start(push_module(L), request->context, request->error);
    if (request->status == NEAP_OK) {
        push_table(L, lua_gettop(L));
        lua_setfield(L, loaded, "neap");
    }
    return 0;
}

neap_status neap_lua_open(lua_State *L, const neap_lua_options *options, neap_error *error)
{
    if (!L) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the Lua state is NULL");
    }
    if (options && options->size < sizeof *options) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "the options' size must be sizeof(neap_lua_options)");
    }
    if (!lua_checkstack(L, 2)) {
        return neap_error_set(error, NEAP_ERROR_MEMORY, NULL, "Lua's stack cannot grow");
    }
    opening request = {.context = options ? options->context : NULL, .error = error};
    lua_pushcfunction(L, open_protected);
    lua_pushlightuserdata(L, &request);
    int result = lua_pcall(L, 1, 0, 0);
    if (result != LUA_OK) {
        const char *cause = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "Lua failed";
        neap_status code = result == LUA_ERRMEM ? NEAP_ERROR_MEMORY : NEAP_ERROR_SYSTEM;
        request.status = neap_error_set(error, code, NULL, "cannot open neap: %s", cause);
        lua_pop(L, 1);
    }
    return request.status;
}
