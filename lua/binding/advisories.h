/* Advisories as tables, and their way to the script's on_advisory. */
#ifndef NPL_ADVISORIES_H
#define NPL_ADVISORIES_H

#include "object.h"

/* advisories.c */

/* `pipeline` is the index of the object that they are about, or 0. */
void npl_push_advisory(lua_State *L, const neap_advisory *advisory, int pipeline);
void npl_push_advisories(lua_State *L, const neap_advisories *list, int pipeline);

/* Methods. */
int npl_list_advisories(lua_State *L);
int npl_silence_pipeline(lua_State *L);
int npl_silence_graph(lua_State *L);
int npl_silence_value(lua_State *L);

/* handlers.c: the engine only queues advisories, and the function that called it delivers them, so
 * a handler runs outside any run, and its errors are ordinary ones. */

/* Gives the empty pipeline object at `pipeline` the function at `handler`, or the module's if that
 * is nil. Returns a number for npl_listen(), which is 0 if there is neither. */
lua_Integer npl_keep_handler(lua_State *L, npl_module *m, int pipeline, int handler);

/* Fills in the options' on_advisory. Unless a pipeline is made from them, call advisory_release. */
neap_status npl_listen(npl_module *m, lua_Integer number, neap_compile_options *options,
                       neap_error *error);

/* neap.on_advisory() */
int npl_set_handler(lua_State *L);

void npl_call_handlers(lua_State *L, npl_module *m);

/* It leaves the stack as it is, but any handle may be closed afterwards. */
static inline void npl_deliver_advice(lua_State *L, npl_module *m)
{
    if (m->has_advice) {
        npl_call_handlers(L, m);
    }
}

#endif
