/* Names that a script can recognise, taken from its variables. Nothing here allocates in Lua. */
#ifndef NPL_NAMES_H
#define NPL_NAMES_H

#include "object.h"

enum { NPL_NODE_TEXT = 96 };

/* The frame's innermost local variable, or else upvalue, that holds what is at `index`, or NULL. */
const char *npl_variable_of(lua_State *L, lua_Debug *frame, int index);

/* The same, or else a global. It is slower. */
const char *npl_any_variable_of(lua_State *L, lua_Debug *frame, int index);

/* "sub(x, soft)" or "mul(_, amount)", for the arguments from `first` to `last`. Lua does not tell
 * which variable will take the result, but a line often has several operations, and their operands
 * tell them apart. */
void npl_name_call(lua_State *L, lua_Debug *frame, const char *operation, int first, int last,
                   char name[NPL_NODE_TEXT]);

/* Labels each graph value among those arguments with the caller's variable for it. */
void npl_label_arguments(lua_State *L, const npl_module *m, int first, int last);

/* The same for every value of this graph that one of the caller's variables holds. */
void npl_label_variables(lua_State *L, const npl_module *m, const neap_graph *graph);

/* x:named() */
int npl_name_value(lua_State *L);

#endif
