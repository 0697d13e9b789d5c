/* The parts of the module, and what they lend each other. */
#ifndef NL_BINDING_H
#define NL_BINDING_H

#include "arguments.h"

/* What scripts can do with one kind of object. Each list is ended by NULL. */
typedef struct nl_class {
    nl_kind kind;
    const luaL_Reg *methods;
    const luaL_Reg *fields; /* each is called with the object at index 1 */
    lua_CFunction format;   /* NULL shows the kind and an address */
} nl_class;

extern const nl_class nl_tensor_class, nl_value_class, nl_graph_class, nl_pipeline_class,
    nl_context_class;

/* The functions of the module's table. */
extern const luaL_Reg nl_tensor_functions[], nl_file_functions[], nl_graph_functions[],
    nl_context_functions[], nl_catalogue_functions[], nl_clock_functions[];

/* classes.c */

/* Defines every kind of object. The module and a table of the operations are at these indices. */
void nl_define_classes(lua_State *L, int module, int operations);

/* Adds functions to the table on top of the stack, with the module as their upvalue. */
void nl_set_functions(lua_State *L, int module, const luaL_Reg *functions);

/* Raises for the key at index 2, and suggests one of the keys of the table at `known`. */
_Noreturn void nl_fail_field(lua_State *L, const char *what, int known);

/* For qsort(), on items that begin with a pointer to their name. */
int nl_compare_names(const void *a, const void *b);

/* operations.c: these add to the table on top of the stack. */

void nl_set_operations(lua_State *L, int module);
void nl_set_graph_operations(lua_State *L, int module);
void nl_set_operators(lua_State *L, int module);

/* value.c */

/* Pushes a value of the graph whose object is at `graph`. */
void nl_push_value(lua_State *L, nl_module *m, int graph, const neap_value *value);

/* nodes.c */

/* Adds a node to the arguments' graph, and pushes its results. The arguments were read from the
 * indices `first` to `last`. */
int nl_add_node(nl_arguments *args, const neap_operation *operation, int first, int last);

/* Pushes a table of a called graph's outputs. This is g:call(). */
int nl_call_graph(lua_State *L);

/* patterns.c */

/* From a type or a list of them, and a list of sizes and names. Either may be nil. */
neap_pattern nl_check_pattern(lua_State *L, int types, int shape);

/* A name, a list of names, or nil if any type will do. */
void nl_push_types(lua_State *L, unsigned types);

/* A list of sizes and names, or nil if any rank will do. */
void nl_push_dimensions(lua_State *L, const neap_pattern *pattern);
void nl_push_shape(lua_State *L, const neap_spec *spec);

/* The methods inputs, params and outputs of graphs and pipelines. */
int nl_list_inputs(lua_State *L);
int nl_list_params(lua_State *L);
int nl_list_outputs(lua_State *L);

/* elements.c */

/* Pushes a new tensor, and returns it. */
neap_tensor *nl_push_zeros(lua_State *L, nl_module *m, const neap_spec *spec);

/* The same, from the number, boolean or nested table at `index`. `type` may be NEAP_NO_TYPE. */
neap_tensor *nl_push_tensor_from(lua_State *L, nl_module *m, int index, neap_type type);

/* Stores the number or boolean at `index`. */
void nl_store_element(lua_State *L, int index, neap_tensor *tensor, int64_t position);
void nl_push_element(lua_State *L, const neap_tensor *tensor, int64_t position);

/* Pushes nested tables, or the only element at rank 0. The caller holds the tensor. */
void nl_push_elements(lua_State *L, const neap_tensor *tensor);

/* pipeline.c and run.c: methods. */

int nl_compile(lua_State *L);
int nl_prepare(lua_State *L);
int nl_run(lua_State *L);

/* These set a field of the table on top of the stack. NULL text leaves it out. */

static inline void nl_set_text(lua_State *L, const char *name, const char *text)
{
    lua_pushstring(L, text);
    lua_setfield(L, -2, name);
}

static inline void nl_set_count(lua_State *L, const char *name, uint64_t count)
{
    lua_pushinteger(L, count < LUA_MAXINTEGER ? (lua_Integer)count : LUA_MAXINTEGER);
    lua_setfield(L, -2, name);
}

static inline void nl_set_number(lua_State *L, const char *name, double number)
{
    lua_pushnumber(L, number);
    lua_setfield(L, -2, name);
}

static inline void nl_set_flag(lua_State *L, const char *name, bool flag)
{
    lua_pushboolean(L, flag);
    lua_setfield(L, -2, name);
}

#endif
