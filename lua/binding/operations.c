/* Calls to operations: by name, as methods and through Lua's operators. */
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include <string.h>

/* The upvalue that holds a built-in operation, or the name of one that can be defined anew. */
enum { OPERATION = 2 };

static const neap_operation *called_operation(lua_State *L, const npl_module *m)
{
    if (lua_islightuserdata(L, lua_upvalueindex(OPERATION))) {
        return lua_touserdata(L, lua_upvalueindex(OPERATION));
    }
    neap_error error;
    const neap_operation *operation;
    const char *name = lua_tostring(L, lua_upvalueindex(OPERATION));
    npl_try(L, neap_context_operation_find(m->context, name, &operation, &error), &error);
    return operation;
}

static bool takes_list(const neap_parameter *parameter)
{
    static const unsigned single = 1u << NEAP_ATTRIBUTE_BOOL | 1u << NEAP_ATTRIBUTE_INT |
                                   1u << NEAP_ATTRIBUTE_FLOAT | 1u << NEAP_ATTRIBUTE_TYPE |
                                   1u << NEAP_ATTRIBUTE_CHOICE | 1u << NEAP_ATTRIBUTE_TEXT |
                                   1u << NEAP_ATTRIBUTE_GRAPH;
    return parameter && !(single >> parameter->kind & 1);
}

/* `{}` is an empty list where one may stand, and otherwise no options. */
static bool ends_with_names(lua_State *L, const neap_operation *operation, int first, int last)
{
    if (last < first || !lua_istable(L, last)) {
        return false;
    }
    if (npl_has_names(L, last)) {
        return true;
    }
    return lua_rawlen(L, last) == 0 &&
           !takes_list(neap_operation_parameter(operation, (size_t)(last - first)));
}

static void refuse_boolean_condition(const npl_arguments *args, const neap_operation *operation)
{
    for (size_t i = 0; i < args->count; i++) {
        const neap_arg *arg = &args->items[i];
        if (arg->kind == NEAP_ARG_BOOL && strcmp(operation->name, "where") == 0 &&
            (arg->name ? strcmp(arg->name, neap_operation_parameter(operation, 0)->name) == 0
                       : i == 0)) {
            npl_fail(args->L, "the condition of where is a Lua boolean; Lua's == and ~= do not "
                              "compare elements, so write x:eq(y) or x:ne(y)");
        }
    }
}

/* Reads the arguments from `first` to `last`. An operator's are never named. */
static void read_arguments(npl_arguments *args, const neap_operation *operation, int first,
                           int last, bool may_have_names)
{
    lua_State *L = args->L;
    last = npl_last_argument(L, last);
    int named = may_have_names && ends_with_names(L, operation, first, last) ? last-- : 0;
    npl_arguments_read(args, first, last - first + 1, named);
    refuse_boolean_condition(args, operation);
}

static neap_status compute(const npl_arguments *args, const neap_operation *operation,
                           neap_tensors *results, neap_error *error)
{
    npl_module *m = args->module;
    npl_call call = npl_begin_call(args->L, m);
    neap_status status =
        m->immediate ? NEAP_OK : neap_immediate_create(m->context, &m->immediate, error);
    if (status == NEAP_OK) {
        status =
            neap_immediate_run(m->immediate, operation, args->items, args->count, results, error);
    }
    npl_end_call(call);
    npl_arguments_end(m);
    return status;
}

/* A finalizer may compute while the results get their objects, so they move to a batch first. */
static int push_several(lua_State *L, npl_module *m, npl_object *guard, neap_tensors results)
{
    npl_batch *batch = npl_fill_batch(L, m, guard, results.count);
    for (size_t i = 0; i < results.count; i++) {
        batch->tensors[i] = neap_tensor_retain(results.items[i]);
    }
    neap_immediate_forget(m->immediate);
    int count = npl_make_room(L, results.count);
    for (int i = 0; i < count; i++) {
        npl_object *object = npl_new(L, m, NPL_TENSOR);
        npl_adopt_tensor(L, m, object, neap_tensor_retain(batch->tensors[i]));
    }
    return count;
}

/* The object is already there, under the arguments' place for a graph. */
static int push_one(lua_State *L, npl_module *m, npl_object *object, neap_tensor *result)
{
    neap_tensor_retain(result);
    neap_immediate_forget(m->immediate);
    npl_adopt_tensor(L, m, object, result);
    lua_pop(L, 1);
    return 1;
}

static size_t total_bytes(neap_tensors tensors)
{
    size_t bytes = 0;
    for (size_t i = 0; i < tensors.count; i++) {
        bytes += neap_tensor_bytes(tensors.items[i]);
    }
    return bytes;
}

static int apply(lua_State *L, int last, bool may_have_names)
{
    npl_module *m = npl_enter(L);
    const neap_operation *operation = called_operation(L, m);
    double began = m->loops.operations_left <= 0 ? npl_seconds() : 0;
    npl_collect(L, m, m->context);
    npl_object *result =
        operation->results ? npl_guard(L, m, NPL_BATCH) : npl_new(L, m, NPL_TENSOR);

    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    read_arguments(&args, operation, 1, last, may_have_names);
    if (args.graph) {
        return npl_add_node(&args, operation, 1, last);
    }
    neap_error error;
    neap_tensors results = {0};
    if (npl_must_repeat(L, m, m->context, compute(&args, operation, &results, &error), &error)) {
        return npl_repeat(L, m, last);
    }
    size_t bytes = began != 0 ? total_bytes(results) : 0;
    int count = operation->results ? push_several(L, m, result, results)
                                   : push_one(L, m, result, results.items[0]);
    if (began != 0) {
        npl_sample_operation(L, m, (npl_computed){operation, last, began, bytes});
    } else if (m->loops.operations_left > 0) {
        m->loops.operations_left--;
    }
    return count;
}

static int apply_function(lua_State *L)
{
    return apply(L, lua_gettop(L), true);
}

static int apply_binary(lua_State *L)
{
    lua_settop(L, 2);
    return apply(L, 2, false);
}

static int apply_shift(lua_State *L, const char *direction)
{
    lua_settop(L, 2);
    lua_pushstring(L, direction);
    return apply(L, 3, false);
}

static int apply_left_shift(lua_State *L)
{
    return apply_shift(L, "left");
}

static int apply_right_shift(lua_State *L)
{
    return apply_shift(L, "right");
}

/* Lua passes the operand of a unary operator twice. */
static int apply_unary(lua_State *L)
{
    lua_settop(L, 1);
    return apply(L, 1, false);
}

static int apply_in_graph(lua_State *L)
{
    npl_module *m = npl_enter(L);
    const neap_operation *operation = called_operation(L, m);
    int last = lua_gettop(L);
    npl_collect(L, m, m->context);

    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    npl_arguments_use_graph(&args, 1);
    read_arguments(&args, operation, 2, last, true);
    return npl_add_node(&args, operation, 2, last);
}

static int refuse_order(lua_State *L)
{
    npl_fail(L, "Lua's <, <=, > and >= give one boolean, so they cannot compare elements; write "
                "x:lt(y), x:le(y), x:gt(y) or x:ge(y)");
}

static void set_call(lua_State *L, int module, const char *key, const neap_operation *operation,
                     lua_CFunction call)
{
    lua_pushvalue(L, module);
    lua_pushlightuserdata(L, (void *)operation);
    lua_pushcclosure(L, call, OPERATION);
    lua_setfield(L, -2, key);
}

bool npl_is_operation(lua_State *L, int index)
{
    return lua_tocfunction(L, index) == apply_function;
}

bool npl_find_own_operation(lua_State *L, int table, bool is_graph_method)
{
    const neap_operation *operation;
    const char *name = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
    if (neap_context_operation_find(npl_enter(L)->context, name, &operation, NULL) != NEAP_OK ||
        strcmp(operation->name, name) != 0 || strlen(name) != lua_rawlen(L, 2)) {
        return false;
    }
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, is_graph_method ? apply_in_graph : apply_function, OPERATION);
    lua_pushvalue(L, 2);
    lua_pushvalue(L, -2);
    lua_rawset(L, table);
    return true;
}

static void set_all(lua_State *L, int module, lua_CFunction call)
{
    for (size_t i = 0; i < neap_operation_count(); i++) {
        const neap_operation *operation = neap_operation_at(i);
        set_call(L, module, operation->name, operation, call);
    }
}

void npl_set_operations(lua_State *L, int module)
{
    set_all(L, module, apply_function);
}

void npl_set_graph_operations(lua_State *L, int module)
{
    set_all(L, module, apply_in_graph);
}

void npl_set_operators(lua_State *L, int module)
{
    static const struct {
        const char *event, *operation;
        lua_CFunction call;
    } operators[] = {
        {"__add", "add", apply_binary},           {"__sub", "sub", apply_binary},
        {"__mul", "mul", apply_binary},           {"__div", "div", apply_binary},
        {"__idiv", "floor_div", apply_binary},    {"__mod", "mod", apply_binary},
        {"__pow", "pow", apply_binary},           {"__unm", "neg", apply_unary},
        {"__band", "bitwise_and", apply_binary},  {"__bor", "bitwise_or", apply_binary},
        {"__bxor", "bitwise_xor", apply_binary},  {"__bnot", "bitwise_not", apply_unary},
        {"__shl", "bit_shift", apply_left_shift}, {"__shr", "bit_shift", apply_right_shift},
    };
    static const luaL_Reg orders[] = {{"__lt", refuse_order}, {"__le", refuse_order}, {0}};
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        neap_error error;
        const neap_operation *operation;
        npl_try(L, neap_operation_find(operators[i].operation, &operation, &error), &error);
        set_call(L, module, operators[i].event, operation, operators[i].call);
    }
    luaL_setfuncs(L, orders, 0);
}
