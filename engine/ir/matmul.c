#include "ir/matmul.h"

#include "ir/maps.h"
#include "ir/program.h"
#include "ir/views.h"

neap_type np_widen_factors(np_builder *b, np_value **values, int count)
{
    np_promote(b, values, count);
    neap_type type = values[0]->type;
    if (type == NEAP_BOOL) {
        np_fail(b, NEAP_ERROR_TYPE, "cannot multiply and add bool; cast it to a number first");
    }
    neap_type wide = neap_type_is_float(type) ? NEAP_F32 : NEAP_I32;
    for (int i = 0; i < count; i++) {
        values[i] = np_cast(b, values[i], neap_type_size(type) == 8 ? type : wide);
    }
    return type;
}

static np_shape leading_axes(const np_value *matrices)
{
    np_shape shape = matrices->shape;
    shape.rank -= 2;
    return shape;
}

static np_shape stack_of(np_builder *b, np_shape leading, np_dim rows, np_dim columns)
{
    np_shape_append(b, &leading, rows);
    np_shape_append(b, &leading, columns);
    return leading;
}

static bool is_few(np_dim size)
{
    return np_dim_is_number(size) && size.code >= 1 && size.code <= NP_MAX_CHANNELS;
}

/* The same chains as maps, which fill whole vectors with pixels or points, and fuse. */
static np_value *mix_channels(np_builder *b, np_value *x, np_value *y, np_value *bias)
{
    int last = x->shape.rank - 1;
    np_value *sum = np_scalar(b, x->type, 0);
    for (int64_t k = 0; k < x->shape.dims[last].code; k++) {
        np_value *column = np_slice(b, x, last, np_dim_of(k), np_dim_of(1), 1);
        sum = np_fma(b, column, np_slice(b, y, y->shape.rank - 2, np_dim_of(k), np_dim_of(1), 1),
                     sum);
    }
    return bias ? np_add(b, sum, bias) : sum;
}

static np_value *multiply_stacks(np_builder *b, np_value *x, np_value *y, np_value *bias)
{
    np_shape x_leading = leading_axes(x), y_leading = leading_axes(y);
    np_shape leading = np_shape_broadcast(b, &x_leading, &y_leading);
    const np_dim *left = x->shape.dims + x_leading.rank, *right = y->shape.dims + y_leading.rank;
    if (x->type == NEAP_F32 && is_few(left[1]) && is_few(right[0]) && is_few(right[1])) {
        return mix_channels(b, x, y, bias);
    }
    np_shape x_shape = stack_of(b, leading, left[0], left[1]);
    np_shape y_shape = stack_of(b, leading, right[0], right[1]);
    np_shape shape = stack_of(b, leading, left[0], right[1]);
    np_value *operands[] = {np_broadcast(b, x, &x_shape), np_broadcast(b, y, &y_shape), bias};
    return np_emit(b, NP_MATMUL, x->type, &shape, operands, bias ? 3 : 2, NULL, 0);
}

/* Any other bias is added afterwards, which gives the same bits. */
static bool is_one_per_column(const np_value *bias, const np_value *y)
{
    np_shape columns = {1, {y->shape.dims[y->shape.rank - 1]}};
    return y->shape.rank > 1 && !np_dim_is(columns.dims[0], 1) &&
           np_shape_same(&bias->shape, &columns);
}

np_value *np_matmul(np_builder *b, np_value *x, np_value *y, np_value *bias)
{
    np_expect_rank(b, x, "the first factor", 1, NEAP_MAX_RANK);
    np_expect_rank(b, y, "the second factor", 1, NEAP_MAX_RANK);
    bool x_is_vector = x->shape.rank == 1, y_is_vector = y->shape.rank == 1;
    np_dim x_depth = x->shape.dims[x->shape.rank - 1];
    np_dim y_depth = y->shape.dims[y_is_vector ? 0 : y->shape.rank - 2];
    if (np_dim_surely_differ(b, x_depth, y_depth)) {
        np_fail(b, NEAP_ERROR_SHAPE, "cannot multiply %s by %s: the inner sizes %s and %s differ",
                np_value_text(b, x), np_value_text(b, y), np_dim_text(b, x_depth),
                np_dim_text(b, y_depth));
    }
    np_value *values[] = {x, y, bias};
    neap_type type = np_widen_factors(b, values, bias ? 3 : 2);
    np_value *inside = bias && is_one_per_column(bias, y) ? values[2] : NULL;
    x = x_is_vector ? np_unsqueeze(b, values[0], 0) : values[0];
    y = y_is_vector ? np_unsqueeze(b, values[1], 1) : values[1];

    np_value *result = multiply_stacks(b, x, y, inside);
    if (x_is_vector) {
        result = np_pick(b, result, result->shape.rank - 2, np_dim_of(0));
    }
    if (y_is_vector) {
        result = np_pick(b, result, result->shape.rank - 1, np_dim_of(0));
    }
    if (bias && !inside) {
        result = np_add(b, result, np_broadcast(b, values[2], &result->shape));
    }
    return np_cast(b, result, type);
}
