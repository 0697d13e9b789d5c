#include "ops/positions.h"

#include "ops/indexing.h"

enum { RANGE_ERROR, RANGE_CLAMP, RANGE_WRAP };

np_value *np_indices_operand(np_builder *b, np_call *call)
{
    np_value *indices = np_operand(call, "indices");
    if (!np_type_is_integer(indices->type)) {
        np_fail(b, NEAP_ERROR_TYPE, "indices must hold integers, but is %s",
                np_value_text(b, indices));
    }
    return indices;
}

np_value *np_indices_within(np_builder *b, np_call *call, np_value *indices, np_dim size)
{
    if (np_dim_is(size, 0) &&
        np_dim_surely_less(b, np_dim_of(0), np_shape_count(b, &indices->shape))) {
        np_fail(b, NEAP_ERROR_RANGE, "every index is out of range for an axis of size 0");
    }
    int rule = np_choice(call, "out_of_range");
    if (rule == RANGE_ERROR) {
        return np_check_index(b, indices, size);
    }
    bool wide = indices->type == NEAP_I64 || indices->type == NEAP_U32;
    np_value *count = np_size_as(b, size, wide ? NEAP_I64 : np_index_type(b, size));
    indices = np_cast(b, indices, count->type);
    if (rule == RANGE_WRAP) {
        return np_check_index(b, np_binary(b, NK_REM, indices, count), size);
    }
    np_value *last = np_sub(b, count, np_integer(b, 1));
    return np_check_index(b, np_clamp(b, indices, np_unary(b, NK_NEG, count), last), size);
}

/* The position after one more axis, of this size. `outer` may be NULL. */
static np_value *descend(np_builder *b, np_value *outer, np_dim size, np_value *index,
                         neap_type type)
{
    index = np_cast(b, index, type);
    return outer ? np_add(b, np_mul(b, outer, np_size_as(b, size, type)), index) : index;
}

np_value *np_element_positions(np_builder *b, np_call *call, const np_value *x, np_value *indices,
                               int axis, int first)
{
    const int rank = x->shape.rank;
    np_expect_rank(b, indices, "indices", rank, rank);
    neap_type type = np_index_type(b, np_shape_span(b, &x->shape, first, rank));
    np_value *positions = NULL;
    for (int each = first; each < rank; each++) {
        np_dim size = x->shape.dims[each];
        if (each != axis && np_dim_surely_less(b, size, indices->shape.dims[each])) {
            np_fail(b, NEAP_ERROR_SHAPE, "on axis %d, the indices %s are larger than x, %s", each,
                    np_value_text(b, indices), np_value_text(b, x));
        }
        np_value *index = each == axis ? np_indices_within(b, call, indices, size)
                                       : np_coordinate(b, type, &indices->shape, each);
        positions = descend(b, positions, size, index, type);
    }
    return positions;
}

np_value *np_block_positions(np_builder *b, np_call *call, const np_value *x, np_value *indices,
                             int first, int *end)
{
    const int last = indices->shape.rank - 1;
    int64_t depth = np_dim_fixed(b, indices->shape.dims[last]);
    if (depth < 1 || depth > x->shape.rank - first) {
        np_fail(b, NEAP_ERROR_SHAPE, "the last axis of the indices %s must have size 1 to %d",
                np_value_text(b, indices), x->shape.rank - first);
    }
    *end = first + (int)depth;
    neap_type type = np_index_type(b, np_shape_count(b, &x->shape));
    np_value *positions = NULL;
    for (int axis = first; axis < *end; axis++) {
        np_dim size = x->shape.dims[axis];
        np_value *index = np_pick(b, indices, last, np_dim_of(axis - first));
        positions = descend(b, positions, size, np_indices_within(b, call, index, size), type);
    }
    return positions;
}
