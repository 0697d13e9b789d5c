#include "compile/checks.h"

#include "compile/affine.h"
#include "ir/check.h"
#include "ir/constants.h"

#include <math.h>

typedef struct inspection {
    np_checks *checks;
    const np_value *result;
    bool is_elementwise, is_steady;
    NP_LIST(np_value *) operands; /* of the check */
} inspection;

np_checks np_checks_begin(np_builder *b, np_value *const *values, size_t value_count)
{
    return (np_checks){b, values, NP_NEW(b->region, np_value *, value_count),
                       NP_NEW(b->region, bool, value_count)};
}

static bool is_finite(const neap_tensor *tensor)
{
    return !neap_type_is_float(tensor->spec.type) ||
           np_first_not_finite(tensor->data, tensor->spec.type, 0, tensor->count) == tensor->count;
}

static bool has_infinite_number(const neap_arg *arg)
{
    bool found = arg->kind == NEAP_ARG_FLOAT && isinf(arg->as.number);
    for (size_t i = 0; arg->kind == NEAP_ARG_LIST && !found && i < arg->as.list.count; i++) {
        found = has_infinite_number(&arg->as.list.items[i]);
    }
    return found;
}

static np_new_infinity meaning_of_infinity(const np_node *node, bool is_steady)
{
    if (node->kind == NP_NODE_CONSTANT) {
        return NP_INFINITY_IS_MEANT;
    }
    for (size_t at = 0; node->op && node->op->parameters[at].name; at++) {
        if (has_infinite_number(&node->args[at])) {
            return NP_INFINITY_IS_MEANT;
        }
    }
    /* The log of a mask, and a running maximum that starts at -inf, are no mistakes. */
    return is_steady || (node->tensor && !is_finite(node->tensor)) ? NP_INFINITY_IS_SUSPECT
                                                                   : NP_INFINITY_FAILS;
}

/* Whether the primitives from `first` up to `end` only spread and map their operands. */
static bool works_by_element(const np_builder *b, size_t first, size_t end, const np_value *result)
{
    for (size_t id = first; id < end; id++) {
        const np_value *value = b->values.items[id];
        if (value->kind == NP_VIEW ? np_value_count(value->operands[0]) >= np_value_count(result)
                                   : value->kind != NP_MAP && value->kind != NP_CONSTANT) {
            return false;
        }
    }
    return true;
}

static void add_source(void *user, const neap_value *operand)
{
    inspection *in = user;
    const np_checks *checks = in->checks;
    np_region *region = checks->builder->region;
    np_value *value = checks->values[operand->index];
    in->is_steady = in->is_steady && checks->is_steady[operand->index];
    if (checks->findings[operand->index]) {
        NP_PUSH(region, &in->operands, checks->findings[operand->index]);
        if (in->is_elementwise && np_shape_same(&value->shape, &in->result->shape)) {
            NP_PUSH(region, &in->operands, value);
        }
    }
}

static inspection inspect(np_checks *checks, np_value *result)
{
    np_builder *b = checks->builder;
    inspection in = {checks, result};
    NP_PUSH(b->region, &in.operands, result);
    NP_PUSH(b->region, &in.operands, checks->last ? checks->last : np_scalar(b, NEAP_I64, 0));
    return in;
}

static np_value *emit(const inspection *in, np_check_details details)
{
    np_shape words = {1, {np_dim_of(np_ceil_div(sizeof(np_check_finding), sizeof(int64_t)))}};
    return in->checks->last =
               np_emit(in->checks->builder, NP_CHECK, NEAP_I64, &words, in->operands.items,
                       (int)in->operands.count, &details, sizeof details);
}

/* Whether it shows only elements that were there before the node's own primitives. */
static bool only_rearranges(const np_value *result, size_t first)
{
    while (result->id >= first && result->kind == NP_VIEW) {
        result = result->operands[0];
    }
    return result->id < first;
}

static void check_result(np_checks *checks, const neap_value *value, size_t first, size_t end)
{
    const np_node *node = value->node;
    np_value *result = checks->values[value->index];
    inspection in = inspect(checks, result);
    in.is_elementwise = works_by_element(checks->builder, first, end, result);
    in.is_steady = node->op ? !node->op->keeps_state && !node->op->owner
                            : node->kind == NP_NODE_CONSTANT || node->kind == NP_NODE_DIMENSION;
    np_node_visit(node, add_source, &in);
    checks->is_steady[value->index] =
        in.is_steady || result->kind == NP_CONSTANT || result->contents;
    const bool inherits = in.operands.count > NP_CHECK_SOURCES;
    if (!neap_type_is_float(result->type) || np_value_count(result) == 0 ||
        (node->kind == NP_NODE_CONSTANT ? is_finite(node->tensor)
                                        : !inherits && only_rearranges(result, first))) {
        return;
    }
    np_new_infinity infinity = meaning_of_infinity(node, in.is_steady);
    np_value *finding = emit(&in, (np_check_details){infinity});
    checks->findings[value->index] = inherits || infinity != NP_INFINITY_FAILS ? finding : NULL;
}

void np_check_node(np_checks *checks, const np_node *node, size_t first, const bool *needed)
{
    const size_t end = checks->builder->values.count;
    for (size_t i = 0; i < node->results.count; i++) {
        if (needed[node->results.items[i]->index]) {
            check_result(checks, node->results.items[i], first, end);
        }
    }
}

void np_check_output(np_checks *checks, const neap_value *value)
{
    if (checks->findings[value->index]) {
        checks->builder->origin = &value->node->origin;
        inspection in = inspect(checks, checks->values[value->index]);
        add_source(&in, value);
        emit(&in, (np_check_details){NP_INFINITY_IS_MEANT, .is_output = true});
    }
}
