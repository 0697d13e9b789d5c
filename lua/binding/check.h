/* Reading plain Lua values strictly: no coercion and no metamethods. `what` names the argument in
 * errors. Nothing here runs the collector, unless it raises. */
#ifndef NPL_CHECK_H
#define NPL_CHECK_H

#include "object.h"

/* A string without a zero byte. */
const char *npl_check_text(lua_State *L, int index, const char *what);
int64_t npl_check_integer(lua_State *L, int index, const char *what);
int64_t npl_check_size(lua_State *L, int index, const char *what);
double npl_check_number(lua_State *L, int index, const char *what);
neap_type npl_check_type(lua_State *L, int index);

/* The length of a table whose keys are exactly 1 to n. */
size_t npl_check_list(lua_State *L, int index, const char *what);

size_t npl_count_entries(lua_State *L, int table);

/* The length of a list that is a shape. */
int npl_check_rank(lua_State *L, int index);

/* A list of sizes, or one size. The type is left out. */
neap_spec npl_check_shape(lua_State *L, int index);

/* These give NULL, the fallback or the engine's default for nil. */
const char *npl_optional_text(lua_State *L, int index, const char *what);
neap_type npl_optional_type(lua_State *L, int index, neap_type fallback);
neap_switch npl_optional_switch(lua_State *L, int index, const char *what);
neap_fusion npl_optional_fusion(lua_State *L, int index);
int npl_optional_count(lua_State *L, int index, const char *what);

/* Pushes the options of the table at `index`, which may be nil, in the order of `names`, which is
 * ended by NULL. Returns the index of the first. Any other key is an error. */
int npl_spread_options(lua_State *L, int index, const char *const *names);

/* Pushes an empty table for the second result of neap.read(). Lua passes that on in
 * f(neap.read(path)), so a last argument or list entry that is such a table does not count. */
void npl_push_facts(lua_State *L);
bool npl_is_facts(lua_State *L, int index);

/* The index of the last argument that counts, among those up to `last`. */
int npl_last_argument(lua_State *L, int last);

/* Raises if the running function got more than `count` arguments, and pads them to it with nil. */
void npl_take_arguments(lua_State *L, int count);

/* Makes room on the stack for `count` results, and returns the count. */
int npl_make_room(lua_State *L, size_t count);

#endif
