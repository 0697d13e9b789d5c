#include "ir/builder.h"

const char *np_shape_text(np_builder *b, const np_shape *shape)
{
    np_text text = {.region = b->region};
    np_text_print(&text, "[");
    for (int axis = 0; axis < shape->rank; axis++) {
        np_text_print(&text, "%s%s", axis ? ", " : "", np_dim_text(b, shape->dims[axis]));
    }
    np_text_print(&text, "]");
    return text.chars;
}

np_dim np_shape_span(np_builder *b, const np_shape *shape, int first, int end)
{
    np_dim product = np_dim_of(1);
    for (int axis = first; axis < end; axis++) {
        product = np_dim_mul(b, product, shape->dims[axis]);
    }
    return product;
}

np_dim np_shape_count(np_builder *b, const np_shape *shape)
{
    return np_shape_span(b, shape, 0, shape->rank);
}

np_shape np_shape_of(np_builder *b, int rank, const int64_t *sizes)
{
    np_shape shape = {0};
    for (int axis = 0; axis < rank; axis++) {
        np_shape_append(b, &shape, np_dim_of(sizes[axis]));
    }
    return shape;
}

void np_shape_append(np_builder *b, np_shape *shape, np_dim size)
{
    if (shape->rank == NEAP_MAX_RANK) {
        np_fail(b, NEAP_ERROR_LIMIT, "the result would pass the rank limit of %d", NEAP_MAX_RANK);
    }
    if (np_dim_range(b, size).high < 0) {
        np_fail(b, NEAP_ERROR_SHAPE, "axis %d would have the negative size %s", shape->rank,
                np_dim_text(b, size));
    }
    shape->dims[shape->rank++] = size;
}

bool np_shape_same(const np_shape *x, const np_shape *y)
{
    bool same = x->rank == y->rank;
    for (int axis = 0; same && axis < x->rank; axis++) {
        same = x->dims[axis].code == y->dims[axis].code;
    }
    return same;
}

/* In a plan for a range. False if they do not fit. */
static bool settle_pair(np_builder *b, np_dim *size, np_dim other)
{
    np_dim one = np_dim_of(1);
    if (np_dim_is(*size, 1) || (!np_dim_equal(b, *size, other) && !np_dim_equal(b, other, one))) {
        bool yields = np_dim_equal(b, *size, one);
        *size = other;
        return yields;
    }
    return true;
}

np_shape np_shape_broadcast(np_builder *b, const np_shape *x, const np_shape *y)
{
    const np_shape *shorter = x->rank < y->rank ? x : y;
    np_shape result = *(x->rank < y->rank ? y : x);
    for (int axis = 0; axis < shorter->rank; axis++) {
        np_dim *size = &result.dims[result.rank - shorter->rank + axis];
        np_dim other = shorter->dims[axis];
        if (other.code == size->code || np_dim_is(other, 1)) {
            continue;
        }
        if (b->dims->is_ranged && settle_pair(b, size, other)) {
            continue;
        }
        if (b->dims->is_ranged ||
            (np_dim_is_number(*size) && !np_dim_is(*size, 1) && np_dim_is_number(other))) {
            np_fail(b, NEAP_ERROR_SHAPE, "the shapes %s and %s do not broadcast",
                    np_shape_text(b, x), np_shape_text(b, y));
        }
        /* Beside a number, a symbol must be that number or 1. Of two symbols, either may be 1,
         * so only the plan knows the result. */
        if (np_dim_is(*size, 1) || np_dim_is_number(other)) {
            *size = other;
        } else if (!np_dim_is_number(*size)) {
            *size = np_dim_symbol(b, NULL, (np_dim_bounds){0, NP_MOST_ELEMENTS});
        }
    }
    return result;
}

void np_shape_strides(np_builder *b, const np_shape *shape, np_dim *strides)
{
    np_dim stride = np_dim_of(1);
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride = np_dim_mul(b, stride, shape->dims[axis]);
    }
}
