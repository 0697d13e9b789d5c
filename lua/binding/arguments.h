/* Turns Lua values into the engine's arguments. They borrow the objects' handles, so nothing may
 * allocate in Lua between here and the call that takes them. */
#ifndef NPL_ARGUMENTS_H
#define NPL_ARGUMENTS_H

#include "sandbox.h"

enum { NPL_SCRATCH_ARGS = 48 };

/* Lives on the C stack. Memory beyond it belongs to the module, so an error leaks nothing. */
typedef struct npl_arguments {
    lua_State *L;
    npl_module *module;
    neap_arg *items;
    size_t count;
    npl_object *graph; /* that of the values among them, or NULL */
    int graph_index;   /* where that object is on the stack */
    char *scratch;
    size_t scratch_left;
    size_t spilled_bytes;
    npl_timer timer;
    neap_arg first_scratch[NPL_SCRATCH_ARGS];
} npl_arguments;

/* Pushes the place for the graph. */
void npl_arguments_begin(npl_arguments *args, lua_State *L, npl_module *m);

/* Checks that `index` holds a graph, and accepts only its values from now on. */
neap_graph *npl_arguments_use_graph(npl_arguments *args, int index);

/* Memory that lasts until npl_arguments_end(), for arguments or pointers. */
void *npl_scratch(npl_arguments *args, size_t count, size_t size);

/* One argument without a name. */
neap_arg npl_argument(npl_arguments *args, int index);

/* Whether this is a table with a string key. */
bool npl_has_names(lua_State *L, int index);

/* Fills `items` from `count` values, starting at `first`, and then from the entries of the table at
 * `named`, unless that is 0. */
void npl_arguments_read(npl_arguments *args, int first, int count, int named);

/* Frees the scratch. After an error, the module's next call does. */
void npl_arguments_end(npl_module *m);

#endif
