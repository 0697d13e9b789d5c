/* Nodes read values by their index, so one that yields the same values can take another's place. */
#include "advice/variant.h"

#include "ops/own.h"

#include <string.h>

static const np_node **nodes_of(np_recipe *variant)
{
    return (const np_node **)variant->nodes;
}

/* Puts a copy of a node in its place, and returns that. */
static np_node *own_copy(np_adviser *a, np_recipe *variant, size_t position)
{
    const np_node *original = variant->nodes[position];
    np_node *copy = np_region_copy(&a->work, original, sizeof *copy);
    for (size_t i = 0; i < variant->keepers.count; i++) {
        if (variant->keepers.items[i].node == original) {
            variant->keepers.items[i].node = copy;
        }
    }
    nodes_of(variant)[position] = copy;
    return copy;
}

bool np_is_callback(const np_node *node)
{
    return node->op && np_op_as_own(node->op);
}

static neap_status pass_on(const neap_call *call, neap_tensor *const *operands,
                           neap_tensor *const *results, neap_error *error)
{
    (void)error;
    for (size_t i = 0; i < call->result_count; i++) {
        if (call->operand_count > 0 && np_spec_equal(&operands[0]->spec, &results[i]->spec)) {
            memcpy(results[i]->data, operands[0]->data, results[i]->bytes);
        } else {
            memset(results[i]->data, 0, results[i]->bytes);
        }
    }
    return NEAP_OK;
}

np_recipe *np_variant(np_adviser *a)
{
    np_region *work = &a->work;
    np_recipe *variant = np_region_copy(work, a->recipe, sizeof *variant);
    variant->dump = NULL;
    variant->check_finite = false;
    variant->nodes = np_region_copy(work, variant->nodes, variant->node_count * sizeof(void *));
    if (variant->keepers.count > 0) {
        variant->keepers.items = np_region_copy(work, variant->keepers.items,
                                                variant->keepers.count * sizeof(np_keeper));
    }
    for (size_t i = 0; i < variant->node_count; i++) {
        if (np_is_callback(variant->nodes[i])) {
            np_own_op *harmless = np_region_copy(work, variant->nodes[i]->op, sizeof *harmless);
            harmless->definition.run = pass_on;
            own_copy(a, variant, i)->op = &harmless->op;
        }
    }
    return variant;
}

static np_node *cast_node(np_adviser *a, neap_arg from, neap_type type, const neap_value *result)
{
    neap_arg *args = NP_NEW(&a->work, neap_arg, NP_MAX_PARAMETERS);
    args[0] = from;
    args[1] = neap_arg_text(neap_type_name(type));
    np_node node = {NP_NODE_OPERATION, result->node->origin, .op = np_op_find("cast"),
                    .args = args};
    node.results = (neap_values){np_region_copy(&a->work, &result, sizeof(void *)), 1};
    return np_region_copy(&a->work, &node, sizeof node);
}

static const neap_value *value_like(np_adviser *a, np_recipe *variant, const neap_value *value)
{
    neap_value *fresh = np_region_copy(&a->work, value, sizeof *fresh);
    fresh->index = variant->value_count++;
    return fresh;
}

/* Makes the node yield a new value in place of one of its own. */
static const neap_value *divert(np_adviser *a, np_recipe *variant, size_t position, size_t result)
{
    np_node *node = own_copy(a, variant, position);
    const neap_value **results =
        np_region_copy(&a->work, node->results.items, node->results.count * sizeof(void *));
    node->results.items = results;
    return results[result] = value_like(a, variant, results[result]);
}

typedef NP_LIST(const np_node *) node_list;

/* A state keeps its type, so its update passes by the cast that its readers get, and is cast back.
 */
static void keep_states(np_adviser *a, np_recipe *variant, const neap_value *const *diverted,
                        node_list *nodes)
{
    np_port_list states = {0};
    for (size_t i = 0; i < variant->ports[NEAP_STATES].count; i++) {
        neap_port *port =
            np_region_copy(&a->work, variant->ports[NEAP_STATES].items[i], sizeof *port);
        NP_PUSH(&a->work, &states, port);
        if (diverted[port->value->index]) {
            port->value = diverted[port->value->index];
        }
        if (port->next && !np_survey(a)[port->next->index].is_literal) {
            neap_arg next = neap_arg_value(port->next);
            port->next = value_like(a, variant, port->next);
            NP_PUSH(&a->work, nodes, cast_node(a, next, port->value->type, port->next));
        }
    }
    variant->ports[NEAP_STATES] = states;
}

void np_variant_cast(np_adviser *a, np_recipe *variant, const neap_type *types)
{
    node_list nodes = {0};
    const neap_value **diverted = NP_NEW(&a->work, const neap_value *, variant->value_count);
    for (size_t i = 0; i < variant->node_count; i++) {
        const neap_values results = variant->nodes[i]->results;
        size_t place = nodes.count;
        NP_PUSH(&a->work, &nodes, NULL);
        for (size_t k = 0; k < results.count; k++) {
            const neap_value *value = results.items[k];
            if (types[value->index] && np_node_is(value->node, "cast")) {
                nodes_of(variant)[i] =
                    cast_node(a, value->node->args[0], types[value->index], value);
            } else if (types[value->index]) {
                diverted[value->index] = divert(a, variant, i, k);
                neap_arg fresh = neap_arg_value(diverted[value->index]);
                NP_PUSH(&a->work, &nodes, cast_node(a, fresh, types[value->index], value));
            }
        }
        nodes.items[place] = variant->nodes[i];
    }
    keep_states(a, variant, diverted, &nodes);
    variant->nodes = nodes.items;
    variant->node_count = nodes.count;
}

void np_variant_freeze(np_adviser *a, np_recipe *variant, const np_node *port)
{
    neap_tensor *tensor = np_tensor_in(
        &a->work, port->kind == NP_NODE_INPUT ? &a->inputs[port->port] : &port->tensor->spec);
    for (int64_t i = 0; i < tensor->count; i++) {
        /* Equal elements would be folded into one. */
        (void)neap_tensor_set_int(tensor, i, i % 3, NULL);
    }
    for (size_t i = 0; i < variant->node_count; i++) {
        if (variant->nodes[i] == port) {
            np_node *constant = own_copy(a, variant, i);
            constant->kind = NP_NODE_CONSTANT;
            constant->tensor = tensor;
        }
    }
}

bool np_could_be_map(np_adviser *a, const np_node *callback)
{
    np_operand_list operands = np_operands_of(a, callback);
    if (callback->results.count != 1 || operands.count == 0) {
        return false;
    }
    const np_surveyed *values = np_survey(a);
    neap_spec result = values[callback->results.items[0]->index].spec;
    neap_spec operand = values[operands.items[0]->index].spec;
    operand.type = result.type;
    return result.type && np_spec_equal(&result, &operand);
}

void np_variant_inline(np_adviser *a, np_recipe *variant, const np_node *kept)
{
    for (size_t i = 0; i < variant->node_count; i++) {
        const np_node *node = a->recipe->nodes[i];
        if (node != kept && np_is_callback(node) && np_could_be_map(a, node)) {
            const neap_value *result = node->results.items[0];
            nodes_of(variant)[i] = cast_node(a, *np_operands_of(a, node).args[0],
                                             a->values[result->index].spec.type, result);
        }
    }
}

void np_variant_drop_output(np_adviser *a, np_recipe *variant, const neap_port *output)
{
    np_port_list *outputs = &variant->ports[NEAP_OUTPUTS];
    np_port_list rest = {0};
    for (size_t i = 0; i < outputs->count; i++) {
        if (outputs->items[i] != output) {
            NP_PUSH(&a->work, &rest, outputs->items[i]);
        }
    }
    *outputs = rest;
}

neap_context *np_variant_context(np_adviser *a, np_recipe *variant)
{
    /* Other threads may be changing the count, so the copy starts after it. */
    enum { FIRST = offsetof(neap_context, parent) };
    neap_context *copy = NP_NEW(&a->work, neap_context, 1);
    memcpy((char *)copy + FIRST, (const char *)variant->context + FIRST, sizeof *copy - FIRST);
    atomic_init(&copy->references, 1);
    return variant->context = copy;
}
