#include "arguments.h"
#include "check.h"
#include "errors.h"
#include <string.h>

enum {
    MOST_NESTING = NEAP_MAX_RANK + 1, /* a list of operands, each a literal of full rank */
    SPILL_BYTES = 16 << 10,
    MOST_SPILLED_BYTES = 512 << 20 /* tables that share their parts can unfold beyond any memory */
};

/* The header of a block of scratch. */
typedef union spill {
    void *previous;
    neap_arg alignment;
} spill;

void npl_arguments_end(npl_module *m)
{
    while (m->spill) {
        spill *block = m->spill;
        m->spill = block->previous;
        neap_free(block);
    }
}

void npl_arguments_begin(npl_arguments *args, lua_State *L, npl_module *m)
{
    npl_arguments_end(m);
    args->L = L;
    args->module = m;
    args->items = NULL;
    args->count = 0;
    args->graph = NULL;
    args->scratch = (char *)args->first_scratch;
    args->scratch_left = sizeof args->first_scratch;
    args->spilled_bytes = 0;
    args->timer = npl_start_timer(L, m);
    lua_pushnil(L);
    args->graph_index = lua_gettop(L);
}

neap_graph *npl_arguments_use_graph(npl_arguments *args, int index)
{
    neap_graph *graph = npl_check(args->L, args->module, index, NPL_GRAPH, NPL_SELF);
    args->graph = lua_touserdata(args->L, index);
    args->graph_index = index;
    return graph;
}

static void add_scratch(npl_arguments *args, size_t bytes)
{
    neap_error error;
    void *memory;
    npl_module *m = args->module;
    npl_try(args->L, neap_allocate(m->context, sizeof(spill) + bytes, &memory, &error), &error);
    spill *block = memory;
    block->previous = m->spill;
    m->spill = block;
    args->scratch = (char *)(block + 1);
    args->scratch_left = bytes;
    args->spilled_bytes += bytes;
}

void *npl_scratch(npl_arguments *args, size_t count, size_t size)
{
    if (count > MOST_SPILLED_BYTES || args->spilled_bytes + count * size > MOST_SPILLED_BYTES) {
        npl_arguments_end(args->module);
        npl_fail(args->L, "the tables hold too many values for one call; make tensors of them");
    }
    size_t bytes = count * size;
    if (bytes > args->scratch_left) {
        add_scratch(args, bytes > SPILL_BYTES ? bytes : SPILL_BYTES);
    }
    void *memory = args->scratch;
    args->scratch += bytes;
    args->scratch_left -= bytes;
    return memory;
}

/* A copy, since a callback may take the string out of its table while the engine still reads it. */
static const char *read_text(npl_arguments *args, int index, const char *what)
{
    const char *text = npl_check_text(args->L, index, what);
    size_t length = lua_rawlen(args->L, index);
    if (length > SPILL_BYTES) {
        npl_tick_large(&args->timer);
    }
    return memcpy(npl_scratch(args, length / sizeof(spill) + 1, sizeof(spill)), text, length + 1);
}

static neap_arg read_any(npl_arguments *args, int index, int depth);

static neap_arg read_list(npl_arguments *args, int index, int depth)
{
    lua_State *L = args->L;
    if (depth == MOST_NESTING) {
        npl_fail_nesting(L);
    }
    npl_make_room(L, 0);
    npl_tick_large(&args->timer);
    size_t count = npl_check_list(L, index, "a table among the arguments");
    neap_arg *items = npl_scratch(args, count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        npl_tick(&args->timer);
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        if (i + 1 == count && npl_is_facts(L, -1)) {
            count--;
        } else {
            items[i] = read_any(args, lua_gettop(L), depth + 1);
        }
        lua_pop(L, 1);
    }
    return neap_arg_list(items, count);
}

static neap_arg read_object(npl_arguments *args, int index)
{
    lua_State *L = args->L;
    npl_object *object = npl_test(L, args->module, index);
    if (object && object->kind == NPL_TENSOR) {
        return neap_arg_tensor(npl_handle(L, object));
    }
    if (object && object->kind == NPL_GRAPH) {
        return neap_arg_graph(npl_handle(L, object));
    }
    if (!object || object->kind != NPL_VALUE) {
        npl_fail_kind(L, index, "an argument",
                      "a tensor, a graph value, a number, a boolean, a string or a list");
    }
    const neap_value *value = npl_handle(L, object);
    if (!args->graph) {
        args->graph = object->graph;
        lua_getiuservalue(L, index, 1);
        lua_replace(L, args->graph_index);
    } else if (args->graph->handle != object->graph->handle) {
        npl_fail(L, "a value comes from another graph; g:call() uses one graph in another");
    }
    return neap_arg_value(value);
}

static neap_arg read_any(npl_arguments *args, int index, int depth)
{
    lua_State *L = args->L;
    switch (lua_type(L, index)) {
    case LUA_TNIL:
        return neap_arg_of(NEAP_ARG_NONE);
    case LUA_TBOOLEAN:
        return neap_arg_bool(lua_toboolean(L, index));
    case LUA_TNUMBER:
        return lua_isinteger(L, index) ? neap_arg_int(lua_tointeger(L, index))
                                       : neap_arg_float(lua_tonumber(L, index));
    case LUA_TSTRING:
        return neap_arg_text(read_text(args, index, "a string among the arguments"));
    case LUA_TTABLE:
        return read_list(args, index, depth);
    default:
        return read_object(args, index);
    }
}

neap_arg npl_argument(npl_arguments *args, int index)
{
    return read_any(args, lua_absindex(args->L, index), 0);
}

bool npl_has_names(lua_State *L, int index)
{
    if (!lua_istable(L, index)) {
        return false;
    }
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) {
            lua_pop(L, 2);
            return true;
        }
    }
    return false;
}

static void read_named(npl_arguments *args, int table)
{
    lua_State *L = args->L;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) {
            npl_fail(L, "a table mixes names with positions; give the list as an argument of its "
                        "own, or under a name");
        }
        npl_tick(&args->timer);
        const char *name = read_text(args, -2, "a name");
        args->items[args->count++] = neap_arg_named(name, npl_argument(args, -1));
    }
}

void npl_arguments_read(npl_arguments *args, int first, int count, int named)
{
    size_t total = (size_t)count + (named ? npl_count_entries(args->L, named) : 0);
    args->items = npl_scratch(args, total, sizeof *args->items);
    for (int i = 0; i < count; i++) {
        args->items[i] = read_any(args, first + i, 0);
    }
    args->count = (size_t)count;
    if (named) {
        read_named(args, named);
    }
}
