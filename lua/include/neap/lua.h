/* libneap-lua: opens the `neap` module in a host's own Lua 5.4 state. The host links Lua itself.
 * States share nothing, so each may run on its own thread, with one context or several. */
#ifndef NEAP_LUA_H
#define NEAP_LUA_H

#include <neap/neap.h>

struct lua_State;

typedef struct neap_lua_options {
    size_t size;
    neap_context *context; /* retained until the state closes; NULL makes a default one */
} neap_lua_options;

/* Puts the module in package.loaded.neap, where `require "neap"` finds it. It raises no Lua error
 * and leaves the stack as it was. Opening it twice in one state is an error. */
NEAP_API neap_status neap_lua_open(struct lua_State *L, const neap_lua_options *options,
                                   neap_error *error);

/* The loader that `require` calls. The module gets a default context. */
NEAP_API int luaopen_neap(struct lua_State *L);

#endif
