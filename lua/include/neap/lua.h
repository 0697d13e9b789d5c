/* libneap-lua: opens the `neap` module in a host's own Lua 5.4 state. The host links Lua itself.
 * States share nothing, so each may run on its own thread, with one context or several. */
#ifndef NEAP_LUA_H
#define NEAP_LUA_H

#include <neap/neap.h>

struct lua_State;

typedef struct neap_lua_options {
    size_t size;
    neap_context *context; /* retained until the state closes; NULL makes a default one */

    /* For mods: no new contexts or devices, no writing, and reading only through a reader. */
    bool sandboxed;
    const neap_reader *reader; /* the context's */
    double time_limit_ms;      /* on each call into the engine; none */
} neap_lua_options;

/* Puts the module in package.loaded.neap, where `require "neap"` finds it. It raises no Lua error
 * and leaves the stack as it was. Opening it twice in one state is an error. */
NEAP_API neap_status neap_lua_open(struct lua_State *L, const neap_lua_options *options,
                                   neap_error *error);

/* Pushes a tensor, and retains it until it is detached or scripts have let go of it. A failure
 * pushes nothing. Like all that follows, it raises no Lua error. */
NEAP_API neap_status neap_lua_push_tensor(struct lua_State *L, neap_tensor *tensor,
                                          neap_error *error);

/* Takes back a tensor that was pushed, however often. Afterwards nothing in this state touches or
 * retains it: jobs that used it are cancelled, and a script that kept it gets an error. Inside a
 * Lua operation's callback it gives NEAP_ERROR_BUSY for a tensor that was pushed before that began.
 */
NEAP_API neap_status neap_lua_detach(struct lua_State *L, const neap_tensor *tensor,
                                     neap_error *error);

/* The handle of a script's object, or NULL if that is closed or something else. Retain it before
 * any more Lua runs. */
NEAP_API neap_tensor *neap_lua_to_tensor(struct lua_State *L, int index);
NEAP_API neap_graph *neap_lua_to_graph(struct lua_State *L, int index);
NEAP_API neap_pipeline *neap_lua_to_pipeline(struct lua_State *L, int index);

/* The advisories about the state's own loops, eager_loop and element_loop, that its scripts have
 * not received from neap.advisories() or neap.on_advisory(). Release the list. */
NEAP_API neap_status neap_lua_advisories(struct lua_State *L, neap_advisories **list,
                                         neap_error *error);

/* The loader that `require` calls. The module gets a default context. */
NEAP_API int luaopen_neap(struct lua_State *L);

#endif
