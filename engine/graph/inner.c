#include "graph/inner.h"

#include "base/error.h"
#include "graph/literal.h"

#include <math.h>
#include <string.h>

/* How deep a graph and those within it go. */
static size_t depth_of(const neap_graph *graph)
{
    size_t depth = 0;
    for (size_t i = 0; graph->inner_nodes > 0 && i < graph->nodes.count; i++) {
        const np_node *node = graph->nodes.items[i];
        for (size_t at = 0; node->op && node->op->parameters[at].name; at++) {
            if (node->args[at].kind == NEAP_ARG_GRAPH) {
                size_t below = depth_of(node->args[at].as.graph);
                depth = below > depth ? below : depth;
            }
        }
    }
    return depth + 1;
}

static void take_room(np_builder *b, neap_graph *outer, const neap_graph *inner)
{
    size_t limit = outer->context->limits.graph_nesting;
    if (depth_of(inner) >= limit) {
        np_fail(b, NEAP_ERROR_LIMIT, NP_TOO_DEEP_GRAPHS, limit);
    }
    np_graph_check_room(outer, inner->nodes.count + inner->inner_nodes);
    outer->inner_nodes += inner->nodes.count + inner->inner_nodes;
}

static neap_arg copy_port(np_builder *b, neap_graph *copy, const neap_port *port)
{
    neap_error *error = b->trap->error;
    const neap_value *value = NULL;
    const neap_param_options options = {sizeof options, isinf(port->min) ? NULL : &port->min,
                                        isinf(port->max) ? NULL : &port->max, port->description};
    np_check(b->trap, port->initial ? neap_graph_param(copy, port->name, port->initial, &options,
                                                       &port->site, &value, error)
                                    : neap_graph_input(copy, port->name, &port->pattern,
                                                       &port->site, &value, error));
    return neap_arg_named(port->name, neap_arg_value(value));
}

static void copy_graph(np_builder *b, neap_graph *copy, const neap_graph *graph)
{
    neap_error *error = b->trap->error;
    NP_LIST(neap_arg) args = {0};
    for (int kind = NEAP_INPUTS; kind <= NEAP_PARAMS; kind++) {
        for (size_t i = 0; i < graph->ports[kind].count; i++) {
            NP_PUSH(b->region, &args, copy_port(b, copy, graph->ports[kind].items[i]));
        }
    }
    neap_values results = {0};
    np_check(b->trap, neap_graph_call(copy, graph, args.items, args.count, NULL, &results, error));
    for (size_t i = 0; i < results.count; i++) {
        const neap_port *port = graph->ports[NEAP_OUTPUTS].items[i];
        np_check(b->trap,
                 neap_graph_output(copy, port->name, results.items[i], &port->site, error));
    }
}

static void release_graph(void *graph)
{
    neap_graph_release(graph);
}

neap_arg np_keep_inner_graph(np_builder *b, neap_graph *outer, const neap_arg *arg)
{
    if (arg->kind != NEAP_ARG_GRAPH || !arg->as.graph) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "'graph' must be a graph, but got %s",
                arg->kind == NEAP_ARG_GRAPH ? "NULL" : np_arg_text(arg));
    }
    neap_graph *copy = NULL;
    if (arg->as.graph == outer) {
        np_fail(b, NEAP_ERROR_CYCLE, "a graph cannot run itself");
    }
    take_room(b, outer, arg->as.graph);
    np_check(b->trap, neap_graph_create(outer->context, &copy, b->trap->error));
    np_region_defer(&outer->region, release_graph, copy);
    copy_graph(b, copy, arg->as.graph);
    for (size_t i = 0; i < copy->files.count; i++) {
        np_check(b->trap, np_graph_note_file(outer, copy->files.items[i], b->trap->error));
    }
    return neap_arg_graph(copy);
}

static bool is_own(const np_op *op, const char *name)
{
    const neap_parameter *parameter = op->parameters;
    while (parameter->name && !np_same_word(parameter->name, name)) {
        parameter++;
    }
    return parameter->name;
}

static const neap_graph *graph_among(const neap_arg *args, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind == NEAP_ARG_GRAPH) {
            return args[i].as.graph;
        }
    }
    return NULL;
}

neap_arg np_gather_inner_params(np_builder *b, const np_op *op, const neap_arg *args, size_t count)
{
    const neap_graph *graph = graph_among(args, count);
    if (!graph || !is_own(op, "params")) {
        return neap_arg_list(args, count);
    }
    const np_port_list *ports = &graph->ports[NEAP_PARAMS];
    neap_arg *params = NP_NEW(b->region, neap_arg, ports->count);
    neap_arg *kept = NP_NEW(b->region, neap_arg, count + 1);
    size_t kept_count = 0;
    for (const neap_arg *arg = args; arg < args + count; arg++) {
        size_t port = 0;
        if (!arg->name || is_own(op, arg->name) ||
            np_port_find(ports, NEAP_PARAMS, arg->name, &port, NULL) != NEAP_OK) {
            kept[kept_count++] = *arg;
        } else if (params[port].kind != NEAP_ARG_NONE) {
            np_fail(b, NEAP_ERROR_ARGUMENT, "'%.200s' is given twice", arg->name);
        } else {
            params[port] = neap_arg_named(NULL, *arg);
        }
    }
    if (kept_count < count) {
        kept[kept_count++] = neap_arg_named("params", neap_arg_list(params, ports->count));
    }
    return neap_arg_list(kept, kept_count);
}
