/* The parts of the module, and what they lend each other. */
#ifndef NPL_BINDING_H
#define NPL_BINDING_H

#include "arguments.h"

/* What scripts can do with one kind of object. Each list is ended by NULL. */
typedef struct npl_class {
    npl_kind kind;
    const luaL_Reg *methods;
    const luaL_Reg *fields; /* each is called with the object at index 1 */
    lua_CFunction format;   /* NULL shows the kind and an address */
} npl_class;

extern const npl_class npl_tensor_class, npl_value_class, npl_graph_class, npl_pipeline_class,
    npl_context_class, npl_job_class;

/* The functions of the module's table. */
extern const luaL_Reg npl_tensor_functions[], npl_file_functions[], npl_graph_functions[],
    npl_context_functions[], npl_catalogue_functions[], npl_clock_functions[],
    npl_definition_functions[], npl_advice_functions[];

/* module.c */

/* NULL unless the module is open in this state. It needs one free place on the stack. */
npl_module *npl_find_module(lua_State *L);
void npl_push_module(lua_State *L);
void npl_push_module_table(lua_State *L);

/* host.c */

/* Calls `body` on a light userdata, and turns a Lua error into "cannot DEED: ...". */
neap_status npl_protect(lua_State *L, lua_CFunction body, void *argument, int results,
                        const char *deed, neap_error *error);

/* classes.c */

/* Defines every kind of object. The module and a table of the operations are at these indices. */
void npl_define_classes(lua_State *L, int module, int operations);

/* Adds functions to the table on top of the stack, with the module as their upvalue. */
void npl_set_functions(lua_State *L, int module, const luaL_Reg *functions);

/* Removes a method from tensors, values and graphs, so that an operation can take its name. */
void npl_remove_method(lua_State *L, const npl_module *m, const char *name);

/* Raises for the key at index 2, and suggests one of the keys of the table at `known`. */
_Noreturn void npl_fail_field(lua_State *L, const char *what, int known);

/* For qsort(), on items that begin with a pointer to their name. */
int npl_compare_names(const void *a, const void *b);

/* operations.c: the first three add to the table on top of the stack. */

void npl_set_operations(lua_State *L, int module);
void npl_set_graph_operations(lua_State *L, int module);
void npl_set_operators(lua_State *L, int module);

/* Whether this is a function that calls an operation. */
bool npl_is_operation(lua_State *L, int index);

/* For a function with the module as its first upvalue. If the key at index 2 names one of the
 * context's own operations, this pushes a function that calls it, and notes that in `table`. */
bool npl_find_own_operation(lua_State *L, int table, bool is_graph_method);

/* devices.c */

/* Raises if a sandbox forbids the device of this name, which may be NULL. */
void npl_allow_device(lua_State *L, const npl_module *m, const char *name);
int npl_to_device(lua_State *L);
int npl_list_devices(lua_State *L);
int npl_list_partitions(lua_State *L);

/* clock.c */

double npl_seconds(void);

/* value.c */

/* Pushes a value of the graph whose object is at `graph`. */
void npl_push_value(lua_State *L, npl_module *m, int graph, const neap_value *value);

/* nodes.c */

/* Adds a node to the arguments' graph, and pushes its results. The arguments were read from the
 * indices `first` to `last`. */
int npl_add_node(npl_arguments *args, const neap_operation *operation, int first, int last);

/* Pushes a table of a called graph's outputs. This is g:call(). */
int npl_call_graph(lua_State *L);

/* declarations.c: methods of graphs. */

int npl_add_input(lua_State *L);
int npl_add_param(lua_State *L);
int npl_add_state(lua_State *L);
int npl_add_update(lua_State *L);
int npl_add_constant(lua_State *L);
int npl_add_dimension(lua_State *L);
int npl_add_output(lua_State *L);

/* patterns.c */

/* From a type or a list of them, and a list of sizes and names. Either may be nil. */
neap_pattern npl_check_pattern(lua_State *L, int types, int shape);

/* A name, a list of names, or nil if any type will do. */
void npl_push_types(lua_State *L, unsigned types);

/* A list of sizes and names, or nil if any rank will do. */
void npl_push_dimensions(lua_State *L, const neap_pattern *pattern);
void npl_push_shape(lua_State *L, const neap_spec *spec);

/* { type = ..., shape = ... } */
void npl_push_spec(lua_State *L, const neap_spec *spec);

/* The methods inputs, params, outputs and states of graphs and pipelines. */
int npl_list_inputs(lua_State *L);
int npl_list_params(lua_State *L);
int npl_list_outputs(lua_State *L);
int npl_list_states(lua_State *L);

/* elements.c */

/* Pushes a new tensor, and returns it. */
neap_tensor *npl_push_zeros(lua_State *L, npl_module *m, const neap_spec *spec);

/* The same, from the number, boolean or nested table at `index`. `type` may be NEAP_NO_TYPE. */
neap_tensor *npl_push_tensor_from(lua_State *L, npl_module *m, int index, neap_type type);

/* Stores the number or boolean at `index`. */
void npl_store_element(lua_State *L, int index, neap_tensor *tensor, int64_t position);
void npl_push_element(lua_State *L, const neap_tensor *tensor, int64_t position);

/* Pushes nested tables, or the only element at rank 0. The caller holds the tensor. */
void npl_push_elements(npl_timer *timer, const neap_tensor *tensor);

/* compile.c, prepare.c, profile.c, run.c and state.c: methods. */

int npl_compile(lua_State *L);
int npl_prepare(lua_State *L);
int npl_profile(lua_State *L);
int npl_run(lua_State *L);
int npl_get_state(lua_State *L);
int npl_set_state(lua_State *L);
int npl_reset(lua_State *L);
int npl_snapshot(lua_State *L);
int npl_restore(lua_State *L);
int npl_reload(lua_State *L);

/* These set a field of the table on top of the stack. NULL text leaves it out. */

static inline void npl_set_text(lua_State *L, const char *name, const char *text)
{
    lua_pushstring(L, text);
    lua_setfield(L, -2, name);
}

static inline void npl_set_count(lua_State *L, const char *name, uint64_t count)
{
    lua_pushinteger(L, count < LUA_MAXINTEGER ? (lua_Integer)count : LUA_MAXINTEGER);
    lua_setfield(L, -2, name);
}

static inline void npl_set_number(lua_State *L, const char *name, double number)
{
    lua_pushnumber(L, number);
    lua_setfield(L, -2, name);
}

static inline void npl_set_flag(lua_State *L, const char *name, bool flag)
{
    lua_pushboolean(L, flag);
    lua_setfield(L, -2, name);
}

#endif
