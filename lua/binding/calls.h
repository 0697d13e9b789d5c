/* An engine call may call back into Lua. It does so on the coroutine that made the call, and under
 * lua_pcall(), so that neither an error nor a yield crosses the engine's frames. */
#ifndef NPL_CALLS_H
#define NPL_CALLS_H

#include "object.h"

/* What a call sets aside of the one around it. */
typedef struct npl_call {
    npl_module *module;
    lua_State *caller;
    uint64_t serial;
    void *spill;
} npl_call;

/* These go around an engine call that may call back, and nothing between them may raise. The
 * arguments' handles and scratch stay valid, whatever the callbacks close. */
npl_call npl_begin_call(lua_State *L, npl_module *m);
void npl_end_call(npl_call call);

/* The gate is the engine's way to the module. It lasts as long as any operation that Lua defined,
 * which may be longer than the state. */
neap_status npl_create_gate(npl_module *m, neap_error *error);
npl_gate *npl_retain_gate(npl_gate *gate);
void npl_release_gate(npl_gate *gate);

/* Calls `body` on a light userdata, if this thread is inside a call from the gate's state. */
neap_status npl_call_back(npl_gate *gate, lua_CFunction body, void *argument, neap_error *error);

#endif
