/* Adding an operation: its lowering runs on what is known so far, as the shape rule. */
#include "graph/nodes.h"

#include "graph/call.h"
#include "ir/constants.h"
#include "ir/contents.h"

#include <string.h>

typedef struct inference {
    np_builder builder; /* first, so that the builder's callback can find the rest */
    np_call call;
    np_certainty certainty; /* the least of all that the lowering has read */
} inference;

static void weaken(inference *in, np_certainty certainty)
{
    in->certainty = certainty > in->certainty ? certainty : in->certainty;
}

np_value *np_node_constant(np_builder *b, const np_node *node)
{
    return node->is_literal ? np_literal(b, node->tensor) : np_tensor_constant(b, node->tensor);
}

static np_value *stand_in(np_call *call, const neap_value *value)
{
    np_builder *b = call->builder;
    const np_node *node = value->node;
    weaken(call->resolver, value->certainty);
    if (value->certainty == NP_UNKNOWN) {
        np_defer(b);
    }
    if (node->kind == NP_NODE_CONSTANT) {
        return np_node_constant(b, node);
    }
    if (value->contents && value->type == NEAP_I64) {
        return np_sizes(b, &value->shape, value->contents);
    }
    np_primitive kind = node->kind == NP_NODE_PARAM ? NP_PARAM : NP_INPUT;
    np_value *made = np_emit(b, kind, value->type, &value->shape, NULL, 0, NULL, 0);
    made->contents = value->contents;
    made->data = kind == NP_PARAM ? node->tensor->data : NULL;
    return made;
}

static const void *presume_initial_value(np_builder *b, np_value *value)
{
    if (value->kind != NP_PARAM) {
        np_defer(b);
    }
    weaken((inference *)b, NP_PRESUMED);
    return value->data;
}

static void lower(void *argument)
{
    inference *in = argument;
    in->call.op->lower(&in->builder, &in->call);
}

static neap_status infer(inference *in, const np_node *node)
{
    *in = (inference){.builder = np_graph_builder(node->graph, &node->origin)};
    static const np_keeper any_keeper = {.key = ""};
    in->builder.evaluate = presume_initial_value;
    in->builder.keeper = node->op->keeps_state ? &any_keeper : NULL;
    in->call = (np_call){&in->builder, node->op, node->args, stand_in, in};
    return np_protect(in->builder.trap, lower, in);
}

static bool has_any_results(const np_op *op)
{
    return op->about.results && strcmp(op->about.results, "*") == 0;
}

static size_t named_result_count(const np_op *op)
{
    size_t count = 1;
    for (const char *c = op->about.results; c && *c; c++) {
        count += *c == '|';
    }
    return count;
}

static size_t result_count(inference *in, bool lowered)
{
    const np_op *op = in->call.op;
    if (!has_any_results(op)) {
        return named_result_count(op);
    }
    size_t count = lowered ? in->call.results.count : in->call.promised;

    if (count == 0) {
        np_fail(&in->builder, NEAP_ERROR_SHAPE,
                "the number of results must be known when the node is added; give the input a "
                "fixed size on that axis");
    }
    return count;
}

static void record(neap_value *value, const np_value *lowered, np_certainty certainty)
{
    value->certainty = certainty;
    value->type = lowered->type;
    value->shape = lowered->shape;
    if (lowered->contents) {
        size_t count = (size_t)np_contents_count(lowered->type, &lowered->shape);
        value->contents =
            np_region_copy(&value->node->graph->region, lowered->contents, count * sizeof(np_dim));
    }
}

static void note_latency(void *user, const neap_value *value)
{
    *(int64_t *)user = np_most(*(int64_t *)user, value->latency);
}

typedef struct addition {
    neap_graph *graph;
    const np_op *op;
    const neap_arg *args;
    size_t count;
    neap_values *results;
} addition;

static void add_operation(void *argument)
{
    addition *add = argument;
    neap_graph *graph = add->graph;
    np_node *node = np_node_create(graph, NP_NODE_OPERATION, add->op->about.name);
    node->op = add->op;
    np_node_bind(node, add->args, add->count);

    /* The first try is silent, since most failures only leave the results unknown. */
    inference in;
    neap_error *error = graph->trap.error;
    graph->trap.error = NULL;
    neap_status status = infer(&in, node);
    graph->trap.error = error;
    /* What fails for a presumed type or param may be right for the real one. */
    bool presumption_failed = in.certainty == NP_PRESUMED ||
                              (in.certainty == NP_SHAPE_CERTAIN && status == NEAP_ERROR_TYPE);
    bool can_wait = presumption_failed && (!has_any_results(add->op) || in.call.promised);
    if (status == NEAP_ERROR_MEMORY) {
        np_fail(&in.builder, status, "out of memory");
    }
    if (status != NEAP_OK && !in.builder.deferred && !can_wait) {
        status = infer(&in, node);
        np_check(&graph->trap, status);
    }
    size_t count = result_count(&in, status == NEAP_OK);
    neap_value *values = np_node_append(node, count);
    for (size_t i = 0; status == NEAP_OK && i < count && i < in.call.results.count; i++) {
        record(&values[i], in.call.results.items[i], in.certainty);
    }
    int64_t latency = 0;
    np_node_visit(node, note_latency, &latency);
    for (size_t i = 0; i < count; i++) {
        values[i].latency = latency + in.builder.latency;
    }
    *add->results = node->results;
}

neap_status np_graph_add(neap_graph *graph, const np_op *op, const neap_arg *args, size_t count,
                         const neap_site *site, neap_values *results, neap_error *error)
{
    return np_graph_edit(graph, site, add_operation, &(addition){graph, op, args, count, results},
                         error);
}
