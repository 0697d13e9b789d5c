#include "advice/ordered.h"

static bool reads(np_adviser *a, const neap_value *result, const char *names,
                  const neap_value *value)
{
    if (!np_node_is(result->node, names)) {
        return false;
    }
    np_operand_list operands = np_operands_of(a, result->node);
    return operands.items[0] == value ||
           (np_node_is(result->node, "min|max|bitwise_and") && operands.items[1] == value);
}

bool np_is_ordered(np_adviser *a, const neap_value *x, const neap_value *y)
{
    np_operand_list within = np_operands_of(a, x->node);
    for (size_t i = 0; i <= within.count; i++) {
        const neap_value *at = i < within.count ? within.items[i] : x;
        if (at != &a->literal && (at == x || reads(a, x, "max|dilate|reduce_max", at)) &&
            (at == y || reads(a, y, "min|erode|reduce_min|mod|floor_div|bitwise_and", at))) {
            return true;
        }
    }
    return false;
}

static bool is_same(const neap_arg *x, const neap_arg *y)
{
    return x->kind == y->kind && ((x->kind == NEAP_ARG_VALUE && x->as.value == y->as.value) ||
                                  (x->kind == NEAP_ARG_INT && x->as.integer == y->as.integer));
}

/* Whether a where takes its operand at `branch` only if that is a difference of 0 or more. */
static bool guards(np_operand_list where, size_t branch)
{
    const np_node *test = where.items[0]->node, *sub = where.items[branch]->node;
    if (!np_node_is(test, "gt|ge|lt|le") || !np_node_is(sub, "sub")) {
        return false;
    }
    size_t larger = np_node_is(test, "gt|ge") != (branch == 1);
    return is_same(&test->args[larger], &sub->args[0]) &&
           is_same(&test->args[1 - larger], &sub->args[1]);
}

static void note_use(void *uses, const neap_value *value)
{
    ((int64_t *)uses)[value->index]++;
}

int64_t *np_count_bare_uses(np_adviser *a)
{
    int64_t *uses = NP_NEW(&a->work, int64_t, a->value_count);
    for (size_t i = 0; i < a->recipe->node_count; i++) {
        const np_node *node = a->recipe->nodes[i];
        np_node_visit(node, note_use, uses);
        for (size_t branch = 1; branch <= 2 && np_node_is(node, "where"); branch++) {
            np_operand_list where = np_operands_of(a, node);
            uses[where.items[branch]->index] -= guards(where, branch);
        }
    }
    for (int kind = NEAP_OUTPUTS; kind <= NEAP_STATES; kind++) {
        for (size_t i = 0; i < a->recipe->ports[kind].count; i++) {
            const neap_port *port = a->recipe->ports[kind].items[i];
            uses[(port->next ? port->next : port->value)->index]++;
        }
    }
    return uses;
}
