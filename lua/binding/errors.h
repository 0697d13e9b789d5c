/* Raising errors, whose text begins with the script's file and line. */
#ifndef NPL_ERRORS_H
#define NPL_ERRORS_H

#include <lua.h>
#include <neap/core.h>

/* Finds the nearest Lua function that has line numbers, and fills `frame` for it. The site is valid
 * while that function runs and `frame` lives. It has no file if there is no such function. */
neap_site npl_caller(lua_State *L, lua_Debug *frame);

/* `format` is that of lua_pushfstring(). */
_Noreturn void npl_fail(lua_State *L, const char *format, ...);

/* "WHAT must be EXPECTED, not a boolean", about the Lua value at `index`. */
_Noreturn void npl_fail_kind(lua_State *L, int index, const char *what, const char *expected);

/* "unknown WHAT 'WORD'; did you mean ...". `known` is ended by NULL. */
_Noreturn void npl_fail_unknown(lua_State *L, const char *what, const char *word,
                                const char *const *known);

static inline bool npl_is_in_finalizer(lua_State *L)
{
    return lua_gc(L, LUA_GCISRUNNING) < 0;
}

/* Raises "REFUSAL from a finalizer", which may have interrupted a function that holds ports. */
void npl_refuse_in_finalizer(lua_State *L, const char *refusal);

/* For tables that go deeper than any tensor. */
_Noreturn void npl_fail_nesting(lua_State *L);

/* The shortest text that reads back the same, with a point whatever the locale has. */
const char *npl_push_float_text(lua_State *L, double number);

/* "a string", "a tensor", "nil", "1.5". It may push a value. */
const char *npl_describe(lua_State *L, int index);

/* If memory ran out, it first frees what it can, so that the next call may succeed. */
_Noreturn void npl_raise(lua_State *L, const neap_error *error);

static inline void npl_try(lua_State *L, neap_status status, const neap_error *error)
{
    if (status != NEAP_OK) {
        npl_raise(L, error);
    }
}

#endif
