/* Lua states with the module as the global `neap`, and scripts that check for themselves. */
#ifndef TESTS_C_LUA_STATES_H
#define TESTS_C_LUA_STATES_H

#include "support/test.h"
#include <lauxlib.h>
#include <lualib.h>
#include <neap/lua.h>

static inline void run_lua(lua_State *L, const char *source)
{
    if (luaL_dostring(L, source) != LUA_OK) {
        fail_msg("%s", lua_tostring(L, -1));
    }
}

/* Its scripts can call fails(words, function, ...). */
static inline lua_State *open_in(lua_State *L, neap_lua_options options)
{
    neap_error error;
    luaL_openlibs(L);
    options.size = sizeof options;
    assert_ok(neap_lua_open(L, &options, &error));
    run_lua(L, "neap = require 'neap'\n"
               "function fails(words, ...)\n"
               "  local ok, message = pcall(...)\n"
               "  if ok or not message:find(words, 1, true) then\n"
               "    error(('expected \"%s\", got: %s'):format(words, message), 2)\n"
               "  end\n"
               "end");
    return L;
}

static inline lua_State *open_state(neap_lua_options options)
{
    return open_in(luaL_newstate(), options);
}

#endif
