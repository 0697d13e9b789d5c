/* Adding nodes to a graph, with the script's file and line and a name that it can recognise. */
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "names.h"

/* The engine's list may not outlast an allocation in Lua, so it moves to the stack at once. */
static int push_results(const npl_arguments *args, neap_values results)
{
    lua_State *L = args->L;
    int first = lua_gettop(L) + 1;
    int count = npl_make_room(L, results.count);
    for (int i = 0; i < count; i++) {
        lua_pushlightuserdata(L, (void *)results.items[i]);
    }
    for (int i = first; i < first + count; i++) {
        npl_push_value(L, args->module, args->graph_index, lua_touserdata(L, i));
        lua_replace(L, i);
    }
    return count;
}

int npl_add_node(npl_arguments *args, const neap_operation *operation, int first, int last)
{
    lua_State *L = args->L;
    lua_Debug frame;
    char name[NPL_NODE_TEXT];
    neap_site site = npl_caller(L, &frame);
    site.node = name;
    npl_name_call(L, &frame, operation->name, first, site.file ? last : 0, name);
    npl_label_arguments(L, args->module, first, last);

    neap_error error;
    neap_values results;
    neap_graph *graph = args->graph->handle;
    size_t before = neap_context_memory_used(neap_graph_context(graph));
    npl_call call = npl_begin_call(L, args->module);
    neap_status status =
        neap_graph_add(graph, operation->name, args->items, args->count, &site, &results, &error);
    npl_end_call(call);
    npl_reweigh(args->module, args->graph, neap_graph_context(graph), before);
    npl_arguments_end(args->module);
    npl_try(L, status, &error);
    return push_results(args, results);
}

static void read_call_inputs(npl_arguments *args, int index)
{
    lua_State *L = args->L;
    if (lua_isnil(L, index)) {
        return;
    }
    if (!lua_istable(L, index)) {
        npl_fail_kind(L, index, "the inputs", "a table, by name or in order");
    }
    if (npl_has_names(L, index)) {
        npl_arguments_read(args, 0, 0, index);
        return;
    }
    neap_arg list = npl_argument(args, index);
    args->items = (neap_arg *)list.as.list.items;
    args->count = list.as.list.count;
}

int npl_call_graph(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 3);
    npl_collect(L, m, m->context);
    const neap_graph *other = npl_hold(L, m, 2, NPL_GRAPH, "what is called");

    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    neap_graph *graph = npl_arguments_use_graph(&args, 1);
    read_call_inputs(&args, 3);
    lua_Debug frame;
    neap_site site = npl_caller(L, &frame);
    site.node = site.file ? npl_variable_of(L, &frame, 2) : NULL;

    neap_error error;
    neap_values results;
    size_t before = neap_context_memory_used(neap_graph_context(graph));
    npl_call call = npl_begin_call(L, m);
    neap_status status =
        neap_graph_call(graph, other, args.items, args.count, &site, &results, &error);
    npl_end_call(call);
    npl_reweigh(m, args.graph, neap_graph_context(graph), before);
    npl_arguments_end(m);
    npl_try(L, status, &error);

    int first = lua_gettop(L) + 1;
    int count = push_results(&args, results);
    lua_createtable(L, 0, count);
    for (int i = 0; i < count; i++) {
        lua_pushvalue(L, first + i);
        lua_setfield(L, -2, neap_graph_port(other, NEAP_OUTPUTS, (size_t)i)->name);
    }
    return 1;
}
