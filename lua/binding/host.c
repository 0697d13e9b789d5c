/* What a host passes to its scripts, and takes from them. Nothing here raises a Lua error. */
#include "binding.h"
#include "jobs.h"
#include "loans.h"
#include <neap/lua.h>

static neap_status check_state(lua_State *L, neap_error *error)
{
    if (!L) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the Lua state is NULL");
    }
    if (!lua_checkstack(L, 2)) {
        return neap_error_set(error, NEAP_ERROR_MEMORY, NULL, "Lua's stack cannot grow");
    }
    return NEAP_OK;
}

neap_status npl_protect(lua_State *L, lua_CFunction body, void *argument, int results,
                        const char *deed, neap_error *error)
{
    neap_status status = check_state(L, error);
    if (status != NEAP_OK) {
        return status;
    }
    lua_pushcfunction(L, body);
    lua_pushlightuserdata(L, argument);
    int result = lua_pcall(L, 1, results, 0);
    if (result != LUA_OK) {
        const char *cause = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "Lua failed";
        neap_status code = result == LUA_ERRMEM ? NEAP_ERROR_MEMORY : NEAP_ERROR_SYSTEM;
        status = neap_error_set(error, code, NULL, "cannot %s: %s", deed, cause);
        lua_pop(L, 1);
    }
    return status;
}

static int push_protected(lua_State *L)
{
    npl_push_loan(L, npl_find_module(L), lua_touserdata(L, 1));
    return 1;
}

neap_status neap_lua_push_tensor(lua_State *L, neap_tensor *tensor, neap_error *error)
{
    neap_status status = check_state(L, error);
    if (status != NEAP_OK) {
        return status;
    }
    if (!tensor || !npl_find_module(L)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "cannot push a tensor: %s",
                              tensor ? "neap is not open in this Lua state" : "it is NULL");
    }
    return npl_protect(L, push_protected, tensor, 1, "push a tensor", error);
}

neap_status neap_lua_detach(lua_State *L, const neap_tensor *tensor, neap_error *error)
{
    neap_status status = check_state(L, error);
    npl_module *m = status == NEAP_OK ? npl_find_module(L) : NULL;
    if (!m) {
        return status;
    }
    if (npl_is_loan_in_use(m, tensor) || npl_is_used_by_entered_job(m, tensor)) {
        return neap_error_set(error, NEAP_ERROR_BUSY, NULL,
                              "cannot detach the tensor inside an operation's callback, since the "
                              "run that waits for the callback may be using it");
    }
    npl_abandon_jobs(m, tensor);
    npl_end_loans(m, tensor);
    return NEAP_OK;
}

static void *to_handle(lua_State *L, int index, npl_kind kind)
{
    const npl_module *m = check_state(L, NULL) == NEAP_OK ? npl_find_module(L) : NULL;
    const npl_object *object = m ? npl_test(L, m, index) : NULL;
    return object && object->kind == kind && !npl_ending(object) ? object->handle : NULL;
}

neap_tensor *neap_lua_to_tensor(lua_State *L, int index)
{
    return to_handle(L, index, NPL_TENSOR);
}

neap_graph *neap_lua_to_graph(lua_State *L, int index)
{
    return to_handle(L, index, NPL_GRAPH);
}

neap_pipeline *neap_lua_to_pipeline(lua_State *L, int index)
{
    return to_handle(L, index, NPL_PIPELINE);
}
