#include "sandbox.h"
#include "binding.h"
#include "errors.h"

enum { TICKS_PER_LOOK = 1024, LARGE_TICKS = 256 };

void npl_refuse_in_sandbox(lua_State *L, const npl_module *m, const char *deed)
{
    if (neap_context_describe(m->context)->sandboxed) {
        npl_fail(L, "a sandboxed script cannot %s", deed);
    }
}

npl_timer npl_start_timer(lua_State *L, const npl_module *m)
{
    return (npl_timer){.L = L, .limit_ms = neap_context_describe(m->context)->time_limit_ms};
}

void npl_tick(npl_timer *timer)
{
    if (timer->limit_ms == 0 || ++timer->ticks < TICKS_PER_LOOK) {
        return;
    }
    timer->ticks = 0;
    /* Most walks are short, and never look at the clock. */
    if (timer->began == 0) {
        timer->began = npl_seconds();
    } else if ((npl_seconds() - timer->began) * 1e3 > timer->limit_ms) {
        npl_fail(timer->L, "the call passed the time limit of %s ms (time_limit_ms)",
                 npl_push_float_text(timer->L, timer->limit_ms));
    }
}

void npl_tick_large(npl_timer *timer)
{
    timer->ticks += LARGE_TICKS;
    npl_tick(timer);
}
