#include "ops/padding.h"

#include "ops/indexing.h"

static np_dim positive_part(np_builder *b, np_dim d)
{
    return np_dim_max(b, d, np_dim_of(0));
}

static np_value *crop(np_builder *b, np_value *x, int axis, np_dim before, np_dim after)
{
    np_dim front = positive_part(b, np_dim_sub(b, np_dim_of(0), before));
    np_dim cut = np_dim_add(b, front, positive_part(b, np_dim_sub(b, np_dim_of(0), after)));
    if (np_dim_is(cut, 0)) {
        return x;
    }
    if (np_dim_surely_less(b, x->shape.dims[axis], cut)) {
        np_fail(b, NEAP_ERROR_SHAPE, "cannot crop %s elements from axis %d of %s",
                np_dim_text(b, cut), axis, np_value_text(b, x));
    }
    return np_slice(b, x, axis, front, np_dim_sub(b, x->shape.dims[axis], cut), 1);
}

/* Whether one end cuts away all of the axis, and part of what the other end adds. */
static bool crops_into_margin(np_builder *b, np_dim size, np_dim before, np_dim after)
{
    np_dim zero = np_dim_of(0);
    np_dim left = np_dim_add(b, size, np_dim_min(b, before, after));
    return np_dim_surely_less(b, left, zero) &&
           !np_dim_surely_less(b, np_dim_add(b, left, np_dim_max(b, before, after)), zero);
}

/* The `count` elements beyond one end, as a view. */
static np_value *margin(np_builder *b, np_value *x, int axis, bool at_front, np_dim count,
                        np_border border, np_value *filler)
{
    np_dim size = x->shape.dims[axis];
    np_shape shape = x->shape;
    shape.dims[axis] = count;
    switch (border) {
    case NP_BORDER_REFLECT:
        return np_slice(b, x, axis, at_front ? count : np_dim_sub(b, size, np_dim_of(2)), count,
                        -1);
    case NP_BORDER_WRAP:
        return np_slice(b, x, axis, at_front ? np_dim_sub(b, size, count) : np_dim_of(0), count, 1);
    case NP_BORDER_EDGE:
        filler = np_slice(b, x, axis, at_front ? np_dim_of(0) : np_dim_sub(b, size, np_dim_of(1)),
                          np_dim_of(1), 1);
        break;
    case NP_BORDER_CONSTANT:
        break;
    }
    return np_broadcast(b, filler, &shape);
}

/* For margins that reflect or wrap more than once. */
static np_value *repeat_periodically(np_builder *b, np_value *x, int axis, np_dim before,
                                     np_dim after, np_border border)
{
    np_dim size = x->shape.dims[axis];
    np_dim total = np_dim_add(b, size, np_dim_add(b, before, after));
    np_dim period = size;
    if (border == NP_BORDER_REFLECT) {
        np_dim there_and_back = np_dim_mul(b, np_dim_sub(b, size, np_dim_of(1)), np_dim_of(2));
        period = np_dim_max(b, there_and_back, np_dim_of(1));
    }
    np_value *position = np_sub(b, np_count_up(b, NEAP_I64, total), np_size(b, before));
    position = np_floor_mod(b, position, np_size(b, period));
    if (border == NP_BORDER_REFLECT) {
        position = np_binary(b, NK_MIN, position, np_sub(b, np_size(b, period), position));
    }
    return np_take(b, x, axis, position);
}

np_value *np_pad_axis(np_builder *b, np_value *x, int axis, np_dim before, np_dim after,
                      np_border border, np_value *filler)
{
    if (border == NP_BORDER_CONSTANT && crops_into_margin(b, x->shape.dims[axis], before, after)) {
        np_shape shape = x->shape;
        shape.dims[axis] = np_dim_add(b, shape.dims[axis], np_dim_add(b, before, after));
        return np_broadcast(b, filler, &shape);
    }
    x = crop(b, x, axis, before, after);
    before = positive_part(b, before);
    after = positive_part(b, after);
    np_dim size = x->shape.dims[axis];
    np_dim widest = np_dim_max(b, before, after);
    if (np_dim_is(widest, 0)) {
        return x;
    }
    if (border != NP_BORDER_CONSTANT && np_dim_is(size, 0)) {
        np_fail(b, NEAP_ERROR_SHAPE, "axis %d of %s has no elements to pad with", axis,
                np_value_text(b, x));
    }
    if (border == NP_BORDER_REFLECT || border == NP_BORDER_WRAP) {
        np_dim reach = np_dim_sub(b, size, np_dim_of(border == NP_BORDER_REFLECT));
        if (np_dim_surely_less(b, reach, widest)) {
            return repeat_periodically(b, x, axis, before, after, border);
        }
    }
    np_value *parts[3];
    int count = 0;
    if (!np_dim_is(before, 0)) {
        parts[count++] = margin(b, x, axis, true, before, border, filler);
    }
    parts[count++] = x;
    if (!np_dim_is(after, 0)) {
        parts[count++] = margin(b, x, axis, false, after, border, filler);
    }
    return np_concat(b, parts, count, axis);
}
