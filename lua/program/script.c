/* neap run FILE.lua */
#include "advice.h"
#include "commands.h"
#include <neap/lua.h>

#include <lauxlib.h>
#include <locale.h>
#include <lua.h>
#include <lualib.h>

typedef struct script {
    neap_context *context;
    const arguments *args;
    neap_error *error;
} script;

static int add_traceback(lua_State *L)
{
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

static void set_arg_table(lua_State *L, const arguments *args)
{
    lua_newtable(L);
    for (int i = 0; i < args->count; i++) {
        lua_pushstring(L, args->all[i]);
        lua_rawseti(L, -2, i - args->script);
    }
    lua_setglobal(L, "arg");
}

static int run_protected(lua_State *L)
{
    const script *self = lua_touserdata(L, 1);
    const arguments *args = self->args;
    luaL_openlibs(L);
    neap_lua_options options = {sizeof options, self->context};
    if (neap_lua_open(L, &options, self->error) != NEAP_OK) {
        return luaL_error(L, "neap: %s", self->error->message);
    }
    set_arg_table(L, args);
    lua_pushcfunction(L, add_traceback);
    int handler = lua_gettop(L);
    if (luaL_loadfile(L, args->subject) != LUA_OK) {
        return lua_error(L);
    }
    luaL_checkstack(L, args->count, "too many arguments");
    for (int i = args->script + 1; i < args->count; i++) {
        lua_pushstring(L, args->all[i]);
    }
    bool succeeded = lua_pcall(L, args->count - args->script - 1, 0, handler) == LUA_OK;
    return succeeded ? 0 : lua_error(L);
}

/* Standard output is the script's, so JSON goes to standard error too. */
static void advise_on_loops(lua_State *L, bool as_json)
{
    neap_advisories *list = NULL;
    if (neap_lua_advisories(L, &list, NULL) != NEAP_OK) {
        return;
    }
    if (as_json && neap_advisories_at(list, 0)) {
        json out = {stderr};
        json_open(&out, NULL, '{');
        print_advisories(list, &out);
        json_close(&out, '}');
    } else {
        print_advisories(list, NULL);
    }
    neap_advisories_release(list);
}

bool run_script(neap_context *context, const arguments *args, neap_error *error)
{
    lua_State *L = luaL_newstate();
    if (!L) {
        return fail(error, NULL, "out of memory");
    }
    script self = {context, args, error};
    lua_pushcfunction(L, run_protected);
    lua_pushlightuserdata(L, &self);
    bool succeeded = lua_pcall(L, 1, 0, 0) == LUA_OK;
    (void)setlocale(LC_NUMERIC, "C"); /* the script's choice would reach the JSON */
    (void)fflush(stdout);
    if (succeeded) {
        advise_on_loops(L, args->json);
    } else {
        say("%s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "neap: the script failed");
        error->message[0] = '\0';
    }
    lua_close(L);
    return succeeded;
}
