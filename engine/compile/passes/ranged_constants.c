#include "compile/passes/ranged_constants.h"

#include "compile/passes/passes.h"
#include "ir/dim_range.h"
#include "ir/maps.h"
#include "ir/views.h"

/* Sizes are written in the type that their readers want, with no step to convert them. */
static np_value *as_sizes(np_builder *b, np_value *value, void *user)
{
    (void)user;
    bool converts = np_is_map(value, NK_CONVERT) && neap_type_is_float(value->type) &&
                    !neap_type_is_float(value->operands[0]->type);
    const np_dim *contents = converts ? value->operands[0]->contents : value->contents;
    if (!contents || np_is_leaf(value)) {
        return value;
    }
    np_value *sizes = np_emit(b, NP_SIZES, value->type, &value->shape, NULL, 0, contents,
                              (size_t)np_value_count(value) * sizeof *contents);
    sizes->contents = converts ? NULL : contents;
    return sizes;
}

/* The elements of the largest constant behind it, or -1 if it depends on more than sizes. */
static np_dim source_elements(np_builder *b, const np_dim *sources, const np_value *value)
{
    bool is_given = value->kind == NP_CALLBACK ||
                    (np_is_leaf(value) && value->kind != NP_CONSTANT && value->kind != NP_SIZES);
    np_dim most = np_dim_of(is_given ? -1 : 0);
    for (int i = 0; !np_dim_is(most, -1) && i < value->operand_count; i++) {
        np_dim elements = sources[value->operands[i]->id];
        bool is_more = np_dim_at_most(b, elements) > np_dim_at_most(b, most);
        if (value->kind == NP_CONCAT && !np_dim_is(elements, -1)) {
            most = np_dim_add(b, most, elements);
        } else if (is_more || np_dim_is(elements, -1)) {
            most = elements;
        }
    }
    bool is_whole = np_is_leaf(value) || value->kind > NP_CONCAT;
    return is_whole && !np_dim_is(most, -1) && np_value_count(value) > np_dim_at_most(b, most)
               ? np_shape_count(b, &value->shape)
               : most;
}

static bool would_be_folded(np_builder *b, const np_value *value, np_dim sources)
{
    if (value->kind == NP_VIEW || value->kind == NP_INDEX) {
        return false;
    }
    /* Only the bits of floats depend on the answer, so only they are worth a cut. */
    b->origin = value->origin;
    np_dim growth = np_dim_sub(b, np_shape_count(b, &value->shape), sources);
    return value->kind > NP_CONCAT ||
           (neap_type_is_float(value->type) ? !np_dim_decide_loosely(b, growth)
                                            : np_dim_at_most(b, growth) <= 0);
}

void np_mark_ranged_constants(np_planner *planner, np_module *module)
{
    (void)planner;
    np_builder *b = &module->builder;
    np_rewrite(module, as_sizes, NULL);
    np_value **values = b->values.items;
    np_dim *sources = NP_NEW(b->region, np_dim, b->values.count);
    for (size_t id = 0; id < b->values.count; id++) {
        sources[id] = source_elements(b, sources, values[id]);
    }
    for (size_t id = b->values.count; id-- > 0;) {
        np_value *value = values[id];
        bool is_steady = !np_dim_is(sources[id], -1);
        value->stands_for_constant =
            is_steady && (value->stands_for_constant || would_be_folded(b, value, sources[id]));
        for (int i = 0; value->uses && i < value->operand_count; i++) {
            value->operands[i]->stands_for_constant |=
                value->stands_for_constant || value->kind > NP_CONCAT;
        }
    }
}

static np_value *exceeds(np_builder *b, np_value *x, np_value *y)
{
    return np_binary(b, NK_LT, np_unary(b, NK_ABS, y), np_unary(b, NK_ABS, x));
}

np_value *np_divide_by_ranged(np_builder *b, np_value *quotient)
{
    np_value *divisor = np_under_views(quotient->operands[1]);
    if (quotient->type != NEAP_F32 || divisor->kind == NP_CONSTANT ||
        !divisor->stands_for_constant || np_value_count(divisor) != 1) {
        return quotient;
    }
    size_t first = b->values.count;
    np_value *wide = np_cast(b, np_reshape(b, divisor, &(np_shape){0}), NEAP_F64);
    np_value *factor = np_div(b, np_number(b, 1), wide);
    np_value *high = np_cast(b, factor, NEAP_F32);
    np_value *overshoot = np_cast(b, exceeds(b, np_cast(b, high, NEAP_F64), factor), NEAP_I32);
    high = np_bitcast(b, np_sub(b, np_bitcast(b, high, NEAP_I32), overshoot), NEAP_F32);
    np_value *low = np_cast(b, np_sub(b, factor, np_cast(b, high, NEAP_F64)), NEAP_F32);
    np_value *is_moderate = np_binary(b, NK_AND, exceeds(b, wide, np_scalar(b, NEAP_F64, 0x1p-30)),
                                      exceeds(b, np_scalar(b, NEAP_F64, 0x1p30), wide));
    np_value *has_parts =
        np_binary(b, NK_AND, is_moderate, np_binary(b, NK_NE, low, np_number(b, 0)));
    for (size_t id = first; id < b->values.count; id++) {
        b->values.items[id]->stands_for_constant = true;
    }
    np_value *x = quotient->operands[0];
    return np_where(b, has_parts, np_fma(b, x, high, np_mul(b, x, low)), quotient);
}
