#include "ir/views.h"

#include "ir/contents.h"
#include "ir/maps.h"

bool np_walks_in_order(np_builder *b, const np_shape *shape, const np_view_details *details)
{
    np_dim dense[NEAP_MAX_RANK];
    np_shape_strides(b, shape, dense);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!np_dim_is(shape->dims[axis], 1) && details->strides[axis].code != dense[axis].code) {
            return false;
        }
    }
    return true;
}

bool np_is_reshape(np_builder *b, const np_value *x)
{
    return x->kind == NP_VIEW && np_walks_in_order(b, &x->shape, x->details) &&
           np_shape_count(b, &x->shape).code == np_shape_count(b, &x->operands[0]->shape).code;
}

/* A lowering's mistake must not become a stray read. */
static void check_reach(np_builder *b, const np_value *x, const np_shape *shape,
                        const np_view_details *details)
{
    np_dim count = np_shape_count(b, &x->shape);
    np_dim ends[2] = {details->offset, details->offset};
    for (int axis = 0; axis < shape->rank; axis++) {
        np_dim size = shape->dims[axis];
        np_dim stride = details->strides[axis];
        if (!np_dim_is_number(size) || !np_dim_is_number(stride) || size.code <= 0) {
            return;
        }
        np_dim *end = &ends[stride.code > 0];
        *end = np_dim_add(b, *end, np_dim_mul(b, np_dim_of(size.code - 1), stride));
    }
    if (np_dim_is_number(ends[1]) && np_dim_is_number(count) &&
        (ends[0].code < 0 || ends[1].code >= count.code)) {
        np_fail(b, NEAP_ERROR_RANGE, "a view of shape %s reaches outside %s",
                np_shape_text(b, shape), np_value_text(b, x));
    }
}

np_value *np_view(np_builder *b, np_value *x, const np_shape *shape, np_dim offset,
                  const np_dim *strides)
{
    np_view_details details = {.offset = offset};
    for (int axis = 0; axis < shape->rank; axis++) {
        details.strides[axis] = np_dim_is(shape->dims[axis], 1) ? np_dim_of(0) : strides[axis];
    }
    check_reach(b, x, shape, &details);
    bool in_order = np_walks_in_order(b, shape, &details);
    if (in_order && np_shape_same(shape, &x->shape)) {
        return x;
    }
    if (np_is_reshape(b, x)) {
        x = x->operands[0];
        if (in_order && np_shape_same(shape, &x->shape)) {
            return x;
        }
    }
    return np_fold_contents(b,
                            np_emit(b, NP_VIEW, x->type, shape, &x, 1, &details, sizeof details));
}

np_value *np_reshape(np_builder *b, np_value *x, const np_shape *shape)
{
    np_dim count = np_shape_count(b, &x->shape);
    if (np_dim_surely_differ(b, count, np_shape_count(b, shape))) {
        np_fail(b, NEAP_ERROR_SHAPE, "the %s elements of %s do not fit the shape %s",
                np_dim_text(b, count), np_value_text(b, x), np_shape_text(b, shape));
    }
    np_dim strides[NEAP_MAX_RANK];
    np_shape_strides(b, shape, strides);
    return np_view(b, x, shape, np_dim_of(0), strides);
}

np_value *np_transpose(np_builder *b, np_value *x, const int *order)
{
    np_dim dense[NEAP_MAX_RANK];
    np_dim strides[NEAP_MAX_RANK];
    np_shape shape = x->shape;
    np_shape_strides(b, &x->shape, dense);
    unsigned seen = 0;
    for (int axis = 0; axis < shape.rank; axis++) {
        int from = np_axis_of(b, order[axis], shape.rank);
        if (seen & 1U << from) {
            np_fail(b, NEAP_ERROR_ARGUMENT, "axis %d is listed twice", from);
        }
        seen |= 1U << from;
        shape.dims[axis] = x->shape.dims[from];
        strides[axis] = dense[from];
    }
    return np_view(b, x, &shape, np_dim_of(0), strides);
}

np_value *np_move_axis(np_builder *b, np_value *x, int from, int to)
{
    int order[NEAP_MAX_RANK] = {0};
    for (int axis = 0, next = 0; axis < x->shape.rank; axis++) {
        next += next == from;
        order[axis] = axis == to ? from : next++;
    }
    return np_transpose(b, x, order);
}

np_value *np_slice(np_builder *b, np_value *x, int axis, np_dim start, np_dim count, int64_t step)
{
    np_dim strides[NEAP_MAX_RANK];
    np_shape shape = x->shape;
    np_shape_strides(b, &shape, strides);
    np_dim offset = np_dim_is(count, 0) ? count : np_dim_mul(b, start, strides[axis]);
    shape.dims[axis] = count;
    if (count.code > 1) {
        strides[axis] = np_dim_mul(b, strides[axis], np_dim_of(step));
    }
    return np_view(b, x, &shape, offset, strides);
}

np_value *np_pick(np_builder *b, np_value *x, int axis, np_dim position)
{
    np_dim strides[NEAP_MAX_RANK];
    np_shape shape = x->shape;
    np_shape_strides(b, &shape, strides);
    np_dim offset = np_dim_mul(b, position, strides[axis]);
    shape.rank--;
    for (int i = axis; i < shape.rank; i++) {
        shape.dims[i] = shape.dims[i + 1];
        strides[i] = strides[i + 1];
    }
    return np_view(b, x, &shape, offset, strides);
}

np_value *np_unsqueeze(np_builder *b, np_value *x, int axis)
{
    np_shape shape = {0};
    for (int i = 0; i <= x->shape.rank; i++) {
        np_shape_append(b, &shape, i == axis ? np_dim_of(1) : x->shape.dims[i - (i > axis)]);
    }
    return np_reshape(b, x, &shape);
}

np_value *np_broadcast(np_builder *b, np_value *x, const np_shape *shape)
{
    if (np_shape_same(&x->shape, shape)) {
        return x;
    }
    np_dim dense[NEAP_MAX_RANK];
    np_dim strides[NEAP_MAX_RANK] = {{0}};
    np_shape_strides(b, &x->shape, dense);
    int added = shape->rank - x->shape.rank;
    bool fits = added >= 0;
    for (int axis = 0; fits && axis < x->shape.rank; axis++) {
        np_dim size = x->shape.dims[axis];
        if (np_dim_is(size, 1)) {
            continue;
        }
        if (np_dim_surely_differ(b, size, shape->dims[added + axis])) {
            fits =
                b->dims->is_ranged ? np_dim_equal(b, size, np_dim_of(1)) : !np_dim_is_number(size);
        } else {
            strides[added + axis] = dense[axis];
        }
    }
    if (!fits) {
        np_fail(b, NEAP_ERROR_SHAPE, "the shape %s does not broadcast to %s",
                np_shape_text(b, &x->shape), np_shape_text(b, shape));
    }
    return np_view(b, x, shape, np_dim_of(0), strides);
}

static void check_joinable(np_builder *b, const np_value *first, const np_value *part, int axis)
{
    bool fits = part->shape.rank == first->shape.rank;
    for (int i = 0; fits && i < part->shape.rank; i++) {
        fits = i == axis || !np_dim_surely_differ(b, part->shape.dims[i], first->shape.dims[i]);
    }
    if (!fits) {
        np_fail(b, NEAP_ERROR_SHAPE, "the shapes %s and %s may differ on axis %d only",
                np_shape_text(b, &first->shape), np_shape_text(b, &part->shape), axis);
    }
}

np_value *np_concat(np_builder *b, np_value *const *parts, int count, int axis)
{
    np_value **joined = np_region_copy(b->region, parts, count * sizeof *parts);
    np_promote(b, joined, count);
    np_value *first = joined[0];
    np_concat_details details = {np_axis_of(b, axis, first->shape.rank)};
    np_shape shape = first->shape;
    np_dim *length = &shape.dims[details.axis];
    *length = np_dim_of(0);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        check_joinable(b, first, joined[i], (int)details.axis);
        np_dim part_length = joined[i]->shape.dims[details.axis];
        *length = np_dim_add(b, *length, part_length);
        if (!np_dim_is(part_length, 0)) {
            joined[kept++] = joined[i];
        }
    }
    if (kept < 2) {
        return kept ? joined[0] : first;
    }
    return np_fold_contents(
        b, np_emit(b, NP_CONCAT, first->type, &shape, joined, kept, &details, sizeof details));
}
