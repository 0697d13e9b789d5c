/* Reading plain Lua values strictly: no coercion and no metamethods. `what` names the argument in
 * errors. Nothing here runs the collector, unless it raises. */
#ifndef NL_CHECK_H
#define NL_CHECK_H

#include "object.h"

/* A string without a zero byte. */
const char *nl_check_text(lua_State *L, int index, const char *what);
int64_t nl_check_integer(lua_State *L, int index, const char *what);
double nl_check_number(lua_State *L, int index, const char *what);
neap_type nl_check_type(lua_State *L, int index);

/* The length of a table whose keys are exactly 1 to n. */
size_t nl_check_list(lua_State *L, int index, const char *what);

size_t nl_count_entries(lua_State *L, int table);

/* The length of a list that is a shape. */
int nl_check_rank(lua_State *L, int index);

/* A list of sizes, or one size. The type is left out. */
neap_spec nl_check_shape(lua_State *L, int index);

/* These give NULL, the fallback or the engine's default for nil. */
const char *nl_optional_text(lua_State *L, int index, const char *what);
neap_type nl_optional_type(lua_State *L, int index, neap_type fallback);
neap_switch nl_optional_switch(lua_State *L, int index, const char *what);
neap_fusion nl_optional_fusion(lua_State *L, int index);
int nl_optional_count(lua_State *L, int index, const char *what);

/* Pushes the options of the table at `index`, which may be nil, in the order of `names`, which is
 * ended by NULL. Returns the index of the first. Any other key is an error. */
int nl_spread_options(lua_State *L, int index, const char *const *names);

/* Raises if the running function got more than `count` arguments, and pads them to it with nil. */
void nl_take_arguments(lua_State *L, int count);

/* Makes room on the stack for `count` results, and returns the count. */
int nl_make_room(lua_State *L, size_t count);

#endif
