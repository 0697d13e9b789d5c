/* Lua sees a tensor as a few bytes. This tells its collector about the memory behind them. */
#ifndef NPL_COLLECTOR_H
#define NPL_COLLECTOR_H

#include "object.h"

/* Records how much native memory an object keeps alive. */
void npl_weigh(npl_module *m, npl_object *object, size_t bytes);

size_t npl_tensor_weight(const neap_tensor *tensor);

/* How much more the context holds than it did at `before`, a neap_context_memory_used(). */
size_t npl_growth(const neap_context *context, size_t before);

/* Charges an object with what its context has gained or lost since `before`. */
void npl_reweigh(npl_module *m, npl_object *object, const neap_context *context, size_t before);

/* Lets the collector catch up, before a call that may allocate much from `context`, which need not
 * be held. */
void npl_collect(lua_State *L, npl_module *m, const neap_context *context);

/* Frees the plans that immediate operations keep. */
void npl_forget_plans(npl_module *m);

/* If the error is for want of memory, this frees all that the script cannot reach, and returns
 * whether `context` now has more room. Any handle may be closed afterwards. */
bool npl_reclaim(lua_State *L, npl_module *m, const neap_context *context, const neap_error *error);

/* Raises the error of the latest engine call, unless reclaiming has made it worth another try. */
void npl_recover(lua_State *L, npl_module *m, const neap_context *context, const neap_error *error);

/* npl_try() after npl_end_call(). If it returns true, the running function returns npl_repeat(). */
static inline bool npl_must_repeat(lua_State *L, npl_module *m, const neap_context *context,
                                   neap_status status, const neap_error *error)
{
    if (status != NEAP_OK) {
        npl_recover(L, m, context, error);
    }
    return status != NEAP_OK;
}

/* Calls the running function on its first `count` arguments, and returns its count of results. */
int npl_repeat(lua_State *L, npl_module *m, int count);

#endif
