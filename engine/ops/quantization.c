#include "ir/reduce.h"
#include "ops/elementwise.h"
#include "ops/indexing.h"

static np_value *spread_blocks(np_builder *b, np_value *factor, const char *name, const np_value *x,
                               int axis, int64_t block_size)
{
    np_dim size = x->shape.dims[axis];
    np_shape blocks = x->shape;
    blocks.dims[axis] = np_steps_between(b, np_dim_of(0), size, block_size);
    for (int i = 0; i < blocks.rank; i++) {
        if (factor->shape.rank != blocks.rank ||
            np_dim_surely_differ(b, factor->shape.dims[i], blocks.dims[i])) {
            np_fail(b, NEAP_ERROR_SHAPE, "%s must have the shape %s for blocks of %lld, but is %s",
                    name, np_shape_text(b, &blocks), (long long)block_size,
                    np_value_text(b, factor));
        }
    }
    np_value *positions = np_count_up(b, NEAP_I64, size);
    return np_take(b, factor, axis, np_binary(b, NK_DIV, positions, np_integer(b, block_size)));
}

/* Shapes a scale or zero point, which is per tensor, axis or block, so that it broadcasts to x. */
static np_value *spread(np_builder *b, np_call *call, np_value *factor, const char *name,
                        const np_value *x)
{
    int64_t block_size = np_int(call, "block_size");
    if (block_size < 0) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "block_size must not be negative, but is %lld",
                (long long)block_size);
    }
    if (np_dim_equal(b, np_shape_count(b, &factor->shape), np_dim_of(1))) {
        return np_reshape(b, factor, &(np_shape){0});
    }
    int axis = np_axis(call, "axis", x->shape.rank);
    if (block_size > 0) {
        return spread_blocks(b, factor, name, x, axis, block_size);
    }
    if (factor->shape.rank != 1 ||
        np_dim_surely_differ(b, factor->shape.dims[0], x->shape.dims[axis])) {
        np_fail(b, NEAP_ERROR_SHAPE,
                "%s must have one element, or one for each along axis %d of %s, but is %s", name,
                axis, np_value_text(b, x), np_value_text(b, factor));
    }
    for (int later = axis + 1; later < x->shape.rank; later++) {
        factor = np_unsqueeze(b, factor, 1);
    }
    return factor;
}

/* `zero_point` may be NULL. */
static np_value *quantize(np_builder *b, np_value *x, np_value *scale, np_value *zero_point,
                          neap_type type)
{
    neap_type exact = neap_type_size(type) > 2 ? NEAP_F64 : NEAP_F32;
    np_value *steps = np_cast(b, np_unary(b, NK_ROUND, np_div(b, x, scale)), exact);
    return np_cast(b, zero_point ? np_add(b, steps, np_cast(b, zero_point, exact)) : steps, type);
}

/* NULL if it was left out. */
static np_value *zero_point_for(np_builder *b, np_call *call, const np_value *x, neap_type type)
{
    np_value *zero_point = np_operand(call, "zero_point");
    if (!zero_point) {
        return NULL;
    }
    if (zero_point->literal ? neap_type_is_float(zero_point->type) : zero_point->type != type) {
        np_fail(b, NEAP_ERROR_TYPE, "zero_point must be %s, but is %s", neap_type_name(type),
                np_value_text(b, zero_point));
    }
    return spread(b, call, np_fit(b, zero_point, type), "zero_point", x);
}

static void lower_quantize_linear(np_builder *b, np_call *call)
{
    np_value *pair[] = {np_floating(b, np_operand(call, "x")), np_operand(call, "scale")};
    np_promote(b, pair, 2);
    np_value *zero_point = np_operand(call, "zero_point");
    neap_type type = np_type(call, "output_dtype");
    if (type == NEAP_NO_TYPE) {
        type = zero_point && !zero_point->literal ? zero_point->type : NEAP_U8;
    }
    if (!np_type_is_integer(type)) {
        np_fail(b, NEAP_ERROR_TYPE, "the result and zero_point must be integers, not %s",
                neap_type_name(type));
    }
    np_value *scale = spread(b, call, pair[1], "scale", pair[0]);
    np_yield(call, quantize(b, pair[0], scale, zero_point_for(b, call, pair[0], type), type));
}

static void lower_dequantize_linear(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *scale = np_floating(b, np_operand(call, "scale"));
    neap_type type = np_given(call, "output_dtype") ? np_type(call, "output_dtype") : scale->type;
    if (!np_type_is_integer(x->type) || !neap_type_is_float(type)) {
        np_fail(b, NEAP_ERROR_TYPE, "turns integers into floats, not %s into %s",
                neap_type_name(x->type), neap_type_name(type));
    }
    neap_type wide = neap_type_size(x->type) > 2 ? NEAP_I64 : NEAP_I32;
    neap_type working = type == NEAP_F64 || scale->type == NEAP_F64 ? NEAP_F64 : NEAP_F32;
    np_value *zero_point = zero_point_for(b, call, x, x->type);
    np_value *steps = zero_point ? np_sub(b, np_cast(b, x, wide), np_cast(b, zero_point, wide)) : x;
    scale = spread(b, call, np_cast(b, scale, working), "scale", x);
    np_yield(call, np_cast(b, np_mul(b, np_cast(b, steps, working), scale), type));
}

static void lower_dynamic_quantize_linear(np_builder *b, np_call *call)
{
    np_value *x = np_without_f16(b, np_floating(b, np_operand(call, "x")));
    unsigned every_axis = (1U << x->shape.rank) - 1;
    np_value *zero = np_scalar(b, x->type, 0);
    np_value *low = np_binary(b, NK_MIN, np_reduce(b, NP_REDUCE_MIN, x, every_axis, false), zero);
    np_value *high = np_binary(b, NK_MAX, np_reduce(b, NP_REDUCE_MAX, x, every_axis, false), zero);
    np_value *scale = np_div(b, np_sub(b, high, low), np_number(b, UINT8_MAX));
    scale = np_where(b, np_binary(b, NK_EQ, scale, zero), np_number(b, 1), scale);
    np_value *zero_point = quantize(b, np_unary(b, NK_NEG, low), scale, NULL, NEAP_U8);
    np_yield(call, quantize(b, x, scale, zero_point, NEAP_U8));
    np_yield(call, scale);
    np_yield(call, zero_point);
}

#define SCALING                                                                                   \
    NP_OPERAND("scale", "The size of a step: one, one for each along axis, or one per block."),   \
        NP_OPERAND_OR("zero_point", NP_OPTIONAL, "The integer that means 0, shaped like scale."), \
        NP_INT("axis", "1", "The axis that scale varies along."),                                 \
        NP_INT("block_size", "0",                                                                 \
               "How many neighbours along axis share a scale; 0 for no blocks.")

static const np_op ops[] = {
    {{"quantize_linear", "round(x / scale) + zero_point, with ties to even, and saturated."},
     lower_quantize_linear,
     NP_PARAMETERS(NP_X, SCALING,
                   NP_TYPE("output_dtype", NP_OPTIONAL, "By default zero_point's type, or u8."))},
    {{"dequantize_linear", "(x - zero_point) * scale."},
     lower_dequantize_linear,
     NP_PARAMETERS(NP_OPERAND("x", "The integers."), SCALING,
                   NP_TYPE("output_dtype", NP_OPTIONAL, "By default scale's type."))},
    {{"dynamic_quantize_linear", "Quantizes to u8, with a scale that covers x's range and 0.",
      "y|scale|zero_point"},
     lower_dynamic_quantize_linear,
     NP_PARAMETERS(NP_X)},
};

NP_DEFINE_OPS(quantization, ops);
