#include "ops/quantized_factors.h"

static np_value *aligned(np_builder *b, np_call *call, const char *name, const np_shape *shape,
                         int axis)
{
    np_value *given = np_operand(call, name);
    if (np_dim_is(np_shape_count(b, &given->shape), 1)) {
        return np_reshape(b, given, &(np_shape){0});
    }
    if (axis == NP_PER_TENSOR) {
        np_fail(b, NEAP_ERROR_SHAPE, "%s must be one value, not %s", name, np_value_text(b, given));
    }
    if (given->shape.rank > 1) {
        return given;
    }
    if (np_dim_surely_differ(b, given->shape.dims[0], shape->dims[axis])) {
        np_fail(b, NEAP_ERROR_SHAPE, "%s must have 1 or %s values, not %s", name,
                np_dim_text(b, shape->dims[axis]), np_value_text(b, given));
    }
    while (given->shape.rank < shape->rank - axis) {
        given = np_unsqueeze(b, given, 1);
    }
    return given;
}

static void expect_bytes(np_builder *b, const np_value *x, const char *what)
{
    if (x->type != NEAP_U8 && x->type != NEAP_I8) {
        np_fail(b, NEAP_ERROR_TYPE, "%s must be u8 or i8, not %s", what, np_value_text(b, x));
    }
}

/* A plain number takes the type of `beside`, and must fit it. */
static np_value *zero_point_of(np_builder *b, np_call *call, const char *name, np_value *beside,
                               const np_shape *shape, int axis)
{
    np_value *pair[] = {beside, np_operand(call, name)};
    neap_type type = pair[1]->type;
    if (pair[1]->literal) {
        np_promote(b, pair, 2);
        type = pair[1]->type;
    }
    expect_bytes(b, pair[1], name);
    return np_cast(b, aligned(b, call, name, shape, axis), type);
}

np_value *np_centre_factor(np_builder *b, np_call *call, np_value *factor, const char *zero_point,
                           int axis)
{
    expect_bytes(b, factor, "each factor");
    np_value *wide = np_cast(b, factor, NEAP_I32);
    if (!np_operand(call, zero_point)) {
        return wide;
    }
    np_value *zero = zero_point_of(b, call, zero_point, factor, &factor->shape, axis);
    return np_sub(b, wide, np_broadcast(b, np_cast(b, zero, NEAP_I32), &factor->shape));
}

static np_value *scale_of(np_builder *b, np_call *call, const char *name, const np_value *sums,
                          int axis)
{
    return np_cast(b, aligned(b, call, name, &sums->shape, axis), NEAP_F32);
}

np_value *np_requantize(np_builder *b, np_call *call, np_value *sums, int x_axis, int w_axis)
{
    np_value *x_scale = scale_of(b, call, "x_scale", sums, x_axis);
    np_value *both = np_mul(b, x_scale, scale_of(b, call, "w_scale", sums, w_axis));
    np_value *scale = np_div(b, both, scale_of(b, call, "y_scale", sums, x_axis));
    np_value *scaled = np_mul(b, np_cast(b, sums, NEAP_F32), np_broadcast(b, scale, &sums->shape));
    np_value *zero =
        zero_point_of(b, call, "y_zero_point", np_operand(call, "x"), &sums->shape, x_axis);
    np_value *offset = np_broadcast(b, np_cast(b, zero, NEAP_F32), &sums->shape);
    return np_cast(b, np_add(b, np_unary(b, NK_ROUND, scaled), offset), zero->type);
}
