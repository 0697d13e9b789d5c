/* The binding's share of the sandbox. The module's context answers for the engine's. */
#ifndef NPL_SANDBOX_H
#define NPL_SANDBOX_H

#include "object.h"

/* Raises "a sandboxed script cannot DEED", if this is one. */
void npl_refuse_in_sandbox(lua_State *L, const npl_module *m, const char *deed);

/* The time limit on a walk over nested tables, whose parts may be shared without end. */
typedef struct npl_timer {
    lua_State *L;
    double limit_ms; /* 0 for none */
    double began;
    unsigned ticks;
} npl_timer;

npl_timer npl_start_timer(lua_State *L, const npl_module *m);

/* Counts one small piece of work, and raises once the time is up. */
void npl_tick(npl_timer *timer);

/* The same for work of unknown size: walking even an empty table takes as long as it once was. */
void npl_tick_large(npl_timer *timer);

#endif
