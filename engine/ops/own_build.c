/* Expands an operation with `build`. The host's function runs between two edits of the graph, so it
 * may do anything to it, and the nodes that it added stay even if it fails. */
#include "graph/nodes.h"
#include "ops/own.h"

typedef struct expansion {
    neap_graph *graph;
    const np_own_op *own;
    const neap_arg *args;
    size_t count;
    neap_call call;
    const neap_value **results;
} expansion;

static size_t position_of(const np_own_op *own, const neap_arg *arg, size_t *next)
{
    if (!arg->name) {
        return (*next)++;
    }
    size_t at = 0;
    while (own->op.parameters[at].name && !np_same_word(own->op.parameters[at].name, arg->name)) {
        at++;
    }
    return at;
}

/* Binding sees a number in the place of each plain operand, which thus reaches `build` as it is. */
static void bind_arguments(void *argument)
{
    expansion *e = argument;
    neap_graph *graph = e->graph;
    const np_op *op = &e->own->op;
    np_node *node = np_node_create(graph, NP_NODE_OPERATION, op->about.name);
    np_builder b = np_graph_builder(graph, &node->origin);
    if (graph->build_depth >= graph->context->limits.graph_nesting) {
        np_fail(&b, NEAP_ERROR_LIMIT,
                "own operations nest deeper than %zu levels (the limit graph_nesting)",
                graph->context->limits.graph_nesting);
    }
    e->call = np_own_call(e->own, &node->origin.site);
    neap_arg *bound = NP_NEW(&graph->region, neap_arg, e->call.count);
    neap_arg *masked = np_region_copy(b.region, e->args, e->count * sizeof *masked);
    size_t next = 0;
    for (neap_arg *arg = masked; arg != masked + e->count; arg++) {
        size_t at = position_of(e->own, arg, &next);
        if (at < e->call.count && op->parameters[at].kind == NEAP_OPERAND &&
            arg->kind > NEAP_ARG_TENSOR) {
            bound[at] = neap_arg_named(NULL, *arg);
            *arg = neap_arg_named(arg->name, neap_arg_int(0));
        }
    }
    node->op = op;
    np_node_bind(node, masked, e->count);
    b.region = &graph->region; /* for the defaults */
    np_call call = {&b, op, node->args};
    for (size_t at = 0; at < e->call.count; at++) {
        bound[at] = bound[at].kind ? bound[at] : np_argument(&call, op->parameters[at].name);
    }
    e->call.args = bound;
    e->results = NP_NEW(&graph->region, const neap_value *, e->call.result_count);
}

static neap_status check_results(const expansion *e, neap_error *error)
{
    for (size_t i = 0; i < e->call.result_count; i++) {
        if (!e->results[i] || e->results[i]->node->graph != e->graph) {
            return neap_error_set(error, NEAP_ERROR_CALLBACK, e->call.site,
                                  "%s: its result %zu is %s", e->own->op.about.name, i,
                                  e->results[i] ? "a value of another graph" : "missing");
        }
    }
    return NEAP_OK;
}

neap_status np_own_build(neap_graph *graph, const np_own_op *own, const neap_arg *args,
                         size_t count, const neap_site *site, neap_values *results,
                         neap_error *error)
{
    expansion e = {graph, own, args, count};
    neap_status status = np_graph_edit(graph, site, bind_arguments, &e, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_error given;
    np_callback_prime(&given);
    graph->build_depth++;
    status = own->definition.build(&e.call, graph, e.results, &given);
    graph->build_depth--;
    status =
        status ? np_callback_failure(&e.call, status, &given, error) : check_results(&e, error);
    if (status == NEAP_OK) {
        *results = (neap_values){e.results, e.call.result_count};
    }
    return status;
}
