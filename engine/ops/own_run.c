/* Lowers an operation with `run` to a callback. */
#include "ops/own.h"

typedef struct lowering {
    np_builder *b;
    np_call *call;
    NP_LIST(np_value *) operands;
} lowering;

static neap_arg add_operand(lowering *l, np_value *operand)
{
    NP_PUSH(l->b->region, &l->operands, operand);
    return neap_arg_int((int64_t)l->operands.count - 1);
}

static neap_arg settle_list(lowering *l, const neap_parameter *parameter, const neap_arg *given)
{
    const char *name = parameter->name;
    NP_LIST(neap_arg) items = {0};
    if (parameter->kind == NEAP_OPERANDS) {
        np_value_list list = np_operands(l->call, name);
        for (int i = 0; i < list.count; i++) {
            NP_PUSH(l->b->region, &items, add_operand(l, list.items[i]));
        }
    } else if (parameter->kind == NEAP_ATTRIBUTE_INTS) {
        np_int_list list = np_ints(l->call, name);
        for (int i = 0; i < list.count; i++) {
            NP_PUSH(l->b->region, &items, neap_arg_int(list.items[i]));
        }
    } else if (parameter->kind == NEAP_ATTRIBUTE_FLOATS) {
        np_float_list list = np_floats(l->call, name);
        for (int i = 0; i < list.count; i++) {
            NP_PUSH(l->b->region, &items, neap_arg_float(list.items[i]));
        }
    } else if (given->kind == NEAP_ARG_LIST) {
        return *given;
    } else {
        NP_PUSH(l->b->region, &items, *given);
    }
    return neap_arg_list(items.items, items.count);
}

/* The argument as `shape` and `run` see it. */
static neap_arg settle(lowering *l, const neap_parameter *parameter)
{
    const char *name = parameter->name;
    neap_arg given = np_argument(l->call, name);
    if (given.kind == NEAP_ARG_NONE) {
        return given;
    }
    switch (parameter->kind) {
    case NEAP_OPERAND:
        return add_operand(l, np_operand(l->call, name));
    case NEAP_ATTRIBUTE_BOOL:
        return neap_arg_bool(np_bool(l->call, name));
    case NEAP_ATTRIBUTE_INT:
        return neap_arg_int(np_int(l->call, name));
    case NEAP_ATTRIBUTE_FLOAT:
        return neap_arg_float(np_float(l->call, name));
    case NEAP_OPERANDS:
    case NEAP_ATTRIBUTE_INTS:
    case NEAP_ATTRIBUTE_FLOATS:
    case NEAP_ATTRIBUTE_CHOICES:
        return settle_list(l, parameter, &given);
    default:
        return given;
    }
}

static neap_graph *graph_of(const neap_arg *args, size_t count)
{
    neap_graph *graph = NULL;
    for (const neap_arg *arg = args; !graph && arg != args + count; arg++) {
        if (arg->kind == NEAP_ARG_VALUE) {
            graph = arg->as.value->node->graph;
        } else if (arg->kind == NEAP_ARG_LIST) {
            graph = graph_of(arg->as.list.items, arg->as.list.count);
        }
    }
    return graph;
}

/* A graph must not change under the edit that is adding the node. An edit around that one has other
 * things at stake, so there the rule waits for the plan. */
static neap_graph *seal_graph(const lowering *l, const neap_call *call)
{
    if (l->b->planner) {
        return NULL;
    }
    neap_graph *graph = graph_of(l->call->args, call->count);
    if (!graph || graph->edit_depth != 1) {
        np_defer(l->b);
    }
    graph->is_sealed = true;
    return graph;
}

static void apply_rule(const lowering *l, const np_own_op *own, const neap_call *call,
                       np_value *results)
{
    np_builder *b = l->b;
    neap_spec *operands = NP_NEW(b->region, neap_spec, call->operand_count + 1);
    neap_spec specs[NEAP_MAX_RESULTS];
    for (size_t i = 0; i < call->operand_count; i++) {
        operands[i] = np_value_spec(b, l->operands.items[i]);
    }
    for (size_t i = 0; i < call->result_count; i++) {
        specs[i] = operands[0];
    }
    neap_error *given = np_region_bulk(b->region, sizeof *given);
    np_callback_prime(given);
    neap_graph *sealed = seal_graph(l, call);
    neap_status status = own->definition.shape(call, operands, specs, given);
    if (sealed) {
        sealed->is_sealed = false;
    }
    for (size_t i = 0; status == NEAP_OK && i < call->result_count; i++) {
        int64_t count;
        status = np_spec_measure(&specs[i], &count, given);
        if (status != NEAP_OK) {
            np_fail(b, status, "its shape rule gives a bad result %zu: %s", i, given->message);
        }
        results[i].type = specs[i].type;
        results[i].shape = np_shape_of(b, specs[i].rank, specs[i].shape);
    }
    if (status != NEAP_OK) {
        b->trap->site = NULL;
        np_propagate(b->trap, np_callback_failure(call, status, given, b->trap->error));
    }
}

void np_own_lower(np_builder *b, np_call *call)
{
    const np_own_op *own = np_op_as_own(call->op);
    lowering l = {b, call};
    neap_call use = np_own_call(own, &b->origin->site);
    neap_arg *args = NP_NEW(b->region, neap_arg, use.count);
    for (size_t i = 0; i < use.count; i++) {
        args[i] = settle(&l, &own->op.parameters[i]);
    }
    use.args = args;
    use.operand_count = l.operands.count;
    if (!own->definition.shape && use.operand_count == 0) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "without a shape rule, it needs an operand");
    }
    np_value *like = NP_NEW(b->region, np_value, use.result_count);
    np_value *results[NEAP_MAX_RESULTS];
    if (own->definition.shape) {
        apply_rule(&l, own, &use, like);
    }
    for (size_t i = 0; i < use.result_count; i++) {
        results[i] = own->definition.shape ? &like[i] : l.operands.items[0];
    }
    np_call_back(b, &own->definition, &use, l.operands.items, results);
    for (size_t i = 0; i < use.result_count; i++) {
        np_yield(call, results[i]);
    }
}
