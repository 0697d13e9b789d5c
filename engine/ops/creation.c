#include "ops/elementwise.h"
#include "ops/indexing.h"

#include <math.h>

static void lower_constant_of_shape(np_builder *b, np_call *call)
{
    np_value *value = np_scalar_operand(b, call, "value");
    neap_type type = np_type(call, "type");
    if (type == NEAP_NO_TYPE) {
        type = value->literal && value->type != NEAP_BOOL ? NEAP_F32 : value->type;
    }
    np_shape shape = np_shape_from(call, "shape");
    np_yield(call, np_broadcast(b, np_fit(b, value, type), &shape));
}

enum { START, LIMIT, DELTA };

static int64_t known_integer(np_builder *b, np_value *x)
{
    return x->literal ? neap_tensor_get_int(x->literal, 0)
                      : np_element_int(np_known(b, x), x->type);
}

/* Whether the distance to another such end might not fit a size. */
static bool is_far(np_dim end)
{
    return np_dim_is_number(end) && (end.code >= NP_DIM_LIMIT / 2 || end.code <= -NP_DIM_LIMIT / 2);
}

/* The products may wrap, but the sums come out right. */
static np_value *far_range(np_builder *b, np_value *const *given)
{
    const int64_t start = known_integer(b, given[START]), limit = known_integer(b, given[LIMIT]);
    const int64_t delta = known_integer(b, given[DELTA]);
    const int64_t low = delta > 0 ? start : limit, high = delta > 0 ? limit : start;
    const uint64_t stride = delta > 0 ? (uint64_t)delta : 0 - (uint64_t)delta;
    const uint64_t count = low < high ? ((uint64_t)high - (uint64_t)low - 1) / stride + 1 : 0;
    np_value *steps =
        np_count_up(b, NEAP_I64, np_dim_of(count < INT64_MAX ? (int64_t)count : INT64_MAX));
    return np_add(b, np_mul(b, steps, np_integer(b, delta)), np_integer(b, start));
}

static np_value *integer_range(np_builder *b, np_value *const *given)
{
    np_dim start = *np_known_dims(b, given[START]);
    np_dim limit = *np_known_dims(b, given[LIMIT]);
    int64_t delta = np_dim_fixed(b, *np_known_dims(b, given[DELTA]));
    if (delta == 0) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "delta must not be 0");
    }
    if (is_far(start) || is_far(limit)) {
        return far_range(b, given);
    }
    np_dim count = np_steps_between(b, start, limit, delta);
    if (np_dim_is_number(count) && count.code <= NP_MAX_CONTENTS) {
        np_dim *items = NP_NEW(b->region, np_dim, count.code);
        for (int64_t i = 0; i < count.code; i++) {
            items[i] = i == 0 ? start : np_dim_add(b, items[i - 1], np_dim_of(delta));
        }
        return np_sizes(b, &(np_shape){1, {count}}, items);
    }
    np_value *steps = np_mul(b, np_count_up(b, NEAP_I64, count), np_integer(b, delta));
    return np_add(b, steps, np_size(b, start));
}

static double known_number(np_builder *b, np_value *x)
{
    if (x->literal) {
        return neap_tensor_get_float(x->literal, 0);
    }
    return np_element_float(np_known(b, x), x->type);
}

/* Computes in f64, so that each element rounds once. */
static np_value *float_range(np_builder *b, np_value *const *given)
{
    double start = known_number(b, given[START]);
    double limit = known_number(b, given[LIMIT]);
    double delta = known_number(b, given[DELTA]);
    double count = ceil((limit - start) / delta);
    if (delta == 0 || !isfinite(delta) || !(count < (double)NP_DIM_LIMIT)) {
        char text[3][NP_NUMBER_TEXT];
        np_fail(b, NEAP_ERROR_ARGUMENT, "cannot count from %s to %s in steps of %s",
                np_format_float(start, NEAP_F64, text[START]),
                np_format_float(limit, NEAP_F64, text[LIMIT]),
                np_format_float(delta, NEAP_F64, text[DELTA]));
    }
    np_dim size = np_dim_of(count > 0 ? (int64_t)count : 0);
    np_value *steps = np_cast(b, np_count_up(b, np_index_type(b, size), size), NEAP_F64);
    return np_add(b, np_mul(b, steps, np_number(b, delta)), np_number(b, start));
}

static void lower_range(np_builder *b, np_call *call)
{
    np_value *given[] = {np_scalar_operand(b, call, "start"), np_scalar_operand(b, call, "limit"),
                         np_scalar_operand(b, call, "delta")};
    neap_type common = np_common_type(given, NP_COUNT(given));
    neap_type type = np_given(call, "type") ? np_type(call, "type") : common;
    np_value *range = neap_type_is_float(common) ? float_range(b, given) : integer_range(b, given);
    np_yield(call, np_cast(b, range, type));
}

static np_value *off_or_on(np_builder *b, np_value *values, np_value *on)
{
    if (!values) {
        return np_cast(b, on, NEAP_F32);
    }
    np_shape pair = {1, {np_dim_of(2)}};
    if (np_dim_surely_differ(b, np_shape_count(b, &values->shape), pair.dims[0])) {
        np_fail(b, NEAP_ERROR_SHAPE, "values must be [off, on], but is %s",
                np_value_text(b, values));
    }
    values = np_reshape(b, values, &pair);
    np_value *off_value = np_pick(b, values, 0, np_dim_of(0));
    return np_where(b, on, np_pick(b, values, 0, np_dim_of(1)), off_value);
}

static void lower_one_hot(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int axis = np_axis(call, "axis", x->shape.rank + 1);
    np_dim depth = np_size_of(call, "depth");
    if (np_dim_surely_less(b, depth, np_dim_of(0))) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "depth must not be negative, but is %s",
                np_dim_text(b, depth));
    }
    neap_type type = np_index_type(b, depth);
    np_value *index = np_unsqueeze(b, np_convert(b, x, type, NP_ROUND_ZERO, true), axis);
    np_value *negative = np_binary(b, NK_LT, index, np_integer(b, 0));
    index = np_where(b, negative, np_add(b, index, np_size_as(b, depth, type)), index);
    np_shape shape = index->shape;
    shape.dims[axis] = depth;
    np_value *on = np_binary(b, NK_EQ, index, np_coordinate(b, type, &shape, axis));
    np_yield(call, off_or_on(b, np_operand(call, "values"), on));
}

static int64_t clamped_axis(int64_t axis, int rank)
{
    return axis < 0 ? np_most(axis + rank, 0) : np_least(axis, rank);
}

static void lower_shape_of(np_builder *b, np_call *call)
{
    const np_shape *shape = &np_operand(call, "x")->shape;
    int64_t start = clamped_axis(np_int(call, "start"), shape->rank);
    int64_t end = np_given(call, "end") ? np_int(call, "end") : shape->rank;
    np_dim count = np_dim_of(np_most(clamped_axis(end, shape->rank) - start, 0));
    np_yield(call, np_sizes(b, &(np_shape){1, {count}}, shape->dims + start));
}

static void lower_size(np_builder *b, np_call *call)
{
    np_yield(call, np_size(b, np_shape_count(b, &np_operand(call, "x")->shape)));
}

static const np_op ops[] = {
    {{"constant_of_shape", "Fills a shape with one value."},
     lower_constant_of_shape,
     NP_PARAMETERS(NP_INTS("shape", NP_REQUIRED, "The result's sizes."),
                   NP_OPERAND_OR("value", "0", "The value of every element."),
                   NP_TYPE("type", NP_OPTIONAL, "By default the value's, or f32 for a number."))},
    {{"range", "Counts from start up to limit, which is left out."},
     lower_range,
     NP_PARAMETERS(NP_OPERAND("start", "The first element."),
                   NP_OPERAND("limit", "Where the count stops."),
                   NP_OPERAND_OR("delta", "1", "The step, which may be negative."),
                   NP_TYPE("type", NP_OPTIONAL, "By default the type that the three promote to."))},
    {{"one_hot", "Adds an axis that is on at each index, and off elsewhere."},
     lower_one_hot,
     NP_PARAMETERS(NP_OPERAND("x", "The indices. One out of range turns nothing on."),
                   NP_INT("depth", NP_REQUIRED, "The size of the new axis."),
                   NP_OPERAND_OR("values", NP_OPTIONAL, "[off, on]; by default 0 and 1 as f32."),
                   NP_INT("axis", "-1", "Where the new axis goes."))},
    {{"shape_of", "The sizes of x's axes, as i64."},
     lower_shape_of,
     NP_PARAMETERS(NP_X, NP_INT("start", "0", "The first axis to give."),
                   NP_INT("end", NP_OPTIONAL, "The axis to stop before."))},
    {{"size", "The count of x's elements, as i64."}, lower_size, NP_PARAMETERS(NP_X)},
};

NP_DEFINE_OPS(creation, ops);
