/* Turns Lua values into the engine's arguments. They borrow from the Lua values, so nothing may
 * allocate in Lua between here and the call that takes them. */
#ifndef NL_ARGUMENTS_H
#define NL_ARGUMENTS_H

#include "object.h"

enum { NL_SCRATCH_ARGS = 48 };

/* Lives on the C stack. Memory beyond it belongs to the module, so an error leaks nothing. */
typedef struct nl_arguments {
    lua_State *L;
    nl_module *module;
    neap_arg *items;
    size_t count;
    nl_object *graph; /* that of the values among them, or NULL */
    int graph_index;  /* where that object is on the stack */
    char *scratch;
    size_t scratch_left;
    size_t spilled_bytes;
    neap_arg first_scratch[NL_SCRATCH_ARGS];
} nl_arguments;

/* Pushes the place for the graph. */
void nl_arguments_begin(nl_arguments *args, lua_State *L, nl_module *m);

/* Checks that `index` holds a graph, and accepts only its values from now on. */
neap_graph *nl_arguments_use_graph(nl_arguments *args, int index);

/* Memory that lasts until nl_arguments_end(), for arguments or pointers. */
void *nl_scratch(nl_arguments *args, size_t count, size_t size);

/* One argument without a name. */
neap_arg nl_argument(nl_arguments *args, int index);

/* Whether this is a table with a string key. */
bool nl_has_names(lua_State *L, int index);

/* Fills `items` from `count` values, starting at `first`, and then from the entries of the table at
 * `named`, unless that is 0. */
void nl_arguments_read(nl_arguments *args, int first, int count, int named);

/* Frees the scratch. After an error, the module's next call does. */
void nl_arguments_end(nl_module *m);

#endif
