#include "callbacks.h"
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"

/* One callback. It has the operands and results of its own kind. */
typedef struct request {
    const neap_call *call;
    lua_State *L;
    npl_module *module;

    neap_graph *graph;
    const neap_value **values;
    const neap_spec *operand_specs;
    neap_spec *result_specs;
    neap_tensor *const *operands;
    neap_tensor *const *results;
} request;

/* Where the graph of `build` is on the stack. */
enum { GRAPH = 2 };

static void push_graph(const request *r, neap_graph *graph)
{
    npl_object *object = npl_new(r->L, r->module, NPL_GRAPH);
    npl_adopt(r->L, r->module, object, neap_graph_retain(graph), 0);
}

static void push_tensor(const request *r, neap_tensor *tensor)
{
    npl_object *object = npl_new(r->L, r->module, NPL_TENSOR);
    npl_adopt_tensor(r->L, r->module, object, neap_tensor_retain(tensor));
}

static void push_integer(const request *r, int64_t integer, bool is_operand)
{
    if (is_operand && r->operands) {
        push_tensor(r, r->operands[integer]);
    } else if (is_operand && r->operand_specs) {
        npl_push_spec(r->L, &r->operand_specs[integer]);
    } else {
        lua_pushinteger(r->L, integer);
    }
}

static void push_arg(const request *r, const neap_arg *arg, bool is_operand)
{
    lua_State *L = r->L;
    npl_make_room(L, 1);
    switch (arg->kind) {
    case NEAP_ARG_VALUE:
        npl_push_value(L, r->module, GRAPH, arg->as.value);
        break;
    case NEAP_ARG_TENSOR:
        push_tensor(r, arg->as.tensor);
        break;
    case NEAP_ARG_GRAPH:
        push_graph(r, arg->as.graph);
        break;
    case NEAP_ARG_BOOL:
        lua_pushboolean(L, arg->as.boolean);
        break;
    case NEAP_ARG_INT:
        push_integer(r, arg->as.integer, is_operand);
        break;
    case NEAP_ARG_FLOAT:
        lua_pushnumber(L, arg->as.number);
        break;
    case NEAP_ARG_TEXT:
        lua_pushstring(L, arg->as.text);
        break;
    case NEAP_ARG_LIST:
        lua_newtable(L);
        for (size_t i = 0; i < arg->as.list.count; i++) {
            push_arg(r, &arg->as.list.items[i], is_operand);
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
        break;
    default:
        lua_pushnil(L);
    }
}

static request *begin(lua_State *L)
{
    request *r = lua_touserdata(L, 1);
    r->L = L;
    r->module = npl_find_module(L);
    return r;
}

/* Calls the script's function, and returns the index of its first result. */
static int call_function(const request *r, int function, const char *name, bool passes_graph)
{
    lua_State *L = r->L;
    const neap_call *call = r->call;
    int first = lua_gettop(L) + 1;
    lua_rawgeti(L, LUA_REGISTRYINDEX, ((const npl_callbacks *)call->user)->functions);
    lua_rawgeti(L, first, function);
    lua_remove(L, first);
    for (size_t i = 0; i < call->count; i++) {
        push_arg(r, &call->args[i],
                 neap_operation_parameter(call->operation, i)->kind <= NEAP_OPERANDS);
    }
    if (passes_graph) {
        lua_pushvalue(L, GRAPH);
    }
    while (lua_isnil(L, -1)) {
        lua_pop(L, 1);
    }
    lua_call(L, lua_gettop(L) - first, LUA_MULTRET);
    npl_make_room(L, 0);
    int count = lua_gettop(L) - first + 1;
    if ((size_t)count != call->result_count) {
        luaL_error(L, "'%s' returned %d values, but the operation has %d%s", name, count,
                   (int)call->result_count,
                   (size_t)count > call->result_count ? "; name them all in 'results'" : "");
    }
    return first;
}

static int build_protected(lua_State *L)
{
    const request *r = begin(L);
    const npl_callbacks *own = r->call->user;
    push_graph(r, r->graph);
    int first = call_function(r, NPL_WORK, "build", own->takes_graph);
    for (size_t i = 0; i < r->call->result_count; i++) {
        r->values[i] = npl_check(L, r->module, first + (int)i, NPL_VALUE, "what 'build' returns");
        if (npl_test(L, r->module, first + (int)i)->graph->handle != r->graph) {
            return luaL_error(L, "'build' returned a value of another graph");
        }
    }
    return 0;
}

/* From a shape, or {type = ..., shape = ...}. What is left out stays as it is. */
static void read_spec(lua_State *L, int index, neap_spec *spec)
{
    enum { TYPE, SHAPE };
    neap_type type = spec->type;
    if (npl_has_names(L, index)) {
        int first = npl_spread_options(L, index, (const char *const[]){"type", "shape", NULL});
        type = npl_optional_type(L, first + TYPE, type);
        *spec = lua_isnil(L, first + SHAPE) ? *spec : npl_check_shape(L, first + SHAPE);
    } else {
        *spec = npl_check_shape(L, index);
    }
    spec->type = type;
}

static int shape_protected(lua_State *L)
{
    const request *r = begin(L);
    int first = call_function(r, NPL_SHAPE, "shape", false);
    for (size_t i = 0; i < r->call->result_count; i++) {
        read_spec(L, first + (int)i, &r->result_specs[i]);
    }
    return 0;
}

static void check_result(lua_State *L, const neap_spec *given, const neap_spec *wanted)
{
    bool fits = given->type == wanted->type && given->rank == wanted->rank;
    for (int axis = 0; fits && axis < wanted->rank; axis++) {
        fits = given->shape[axis] == wanted->shape[axis];
    }
    if (!fits) {
        char texts[2][NEAP_SPEC_TEXT];
        luaL_error(L,
                   "'run' returned %s instead of %s; the results are as 'shape' says, or else like "
                   "the first operand",
                   neap_spec_format(given, texts[0], NEAP_SPEC_TEXT),
                   neap_spec_format(wanted, texts[1], NEAP_SPEC_TEXT));
    }
}

static int compute_protected(lua_State *L)
{
    const request *r = begin(L);
    npl_collect(L, r->module, r->module->context); /* the copies of earlier runs */
    int first = call_function(r, NPL_WORK, "run", false);
    for (size_t i = 0; i < r->call->result_count; i++) {
        const neap_spec *wanted = neap_tensor_spec(r->results[i]);
        int index = first + (int)i;
        if (lua_istable(L, index) || lua_isboolean(L, index) || lua_type(L, index) == LUA_TNUMBER) {
            npl_push_tensor_from(L, r->module, index, wanted->type);
            lua_replace(L, index);
        }
        const neap_tensor *given = npl_check(L, r->module, index, NPL_TENSOR, "what 'run' returns");
        check_result(L, neap_tensor_spec(given), wanted);
        neap_tensor_copy_out(given, neap_tensor_edit(r->results[i]));
    }
    return 0;
}

static neap_status call_back(request r, lua_CFunction body, neap_error *error)
{
    const npl_callbacks *own = r.call->user;
    return npl_call_back(own->gate, body, &r, error);
}

neap_status npl_build(const neap_call *call, neap_graph *graph, const neap_value **results,
                      neap_error *error)
{
    return call_back((request){call, .graph = graph, .values = results}, build_protected, error);
}

neap_status npl_shape(const neap_call *call, const neap_spec *operands, neap_spec *results,
                      neap_error *error)
{
    return call_back((request){call, .operand_specs = operands, .result_specs = results},
                     shape_protected, error);
}

neap_status npl_compute(const neap_call *call, neap_tensor *const *operands,
                        neap_tensor *const *results, neap_error *error)
{
    return call_back((request){call, .operands = operands, .results = results}, compute_protected,
                     error);
}
