#include "ops/indexing.h"
#include "ops/positions.h"

/* sum + position * stride. `sum` may be NULL. */
static np_value *advance(np_builder *b, np_value *sum, np_value *position, np_dim stride,
                         neap_type type)
{
    np_value *term = np_cast(b, position, type);
    if (!np_dim_is(stride, 1)) {
        term = np_mul(b, term, np_size_as(b, stride, type));
    }
    return sum ? np_add(b, sum, term) : term;
}

/* Sees x as [outer, blocks, inner], and gives [outer, picks, inner] in the shape `result`.
 * `picks` is [outer or 1, picks, 1]. */
static np_value *pick_blocks(np_builder *b, np_value *x, int first, int end, np_value *picks,
                             const np_shape *result)
{
    neap_type type = np_index_type(b, np_shape_count(b, &x->shape));
    np_dim inner = np_shape_span(b, &x->shape, end, x->shape.rank);
    np_shape walk = {3, {np_shape_span(b, &x->shape, 0, first), picks->shape.dims[1], inner}};
    np_value *positions = advance(b, NULL, picks, inner, type);
    if (!np_dim_is(walk.dims[0], 1)) {
        positions = advance(b, positions, np_coordinate(b, type, &walk, 0),
                            np_shape_span(b, &x->shape, first, x->shape.rank), type);
    }
    if (!np_dim_is(inner, 1)) {
        positions = np_add(b, positions, np_coordinate(b, type, &walk, 2));
    }
    return np_reshape(b, np_gather(b, x, positions), result);
}

static void append_axes(np_builder *b, np_shape *shape, const np_shape *from, int first, int end)
{
    for (int axis = first; axis < end; axis++) {
        np_shape_append(b, shape, from->dims[axis]);
    }
}

static np_shape taken_shape(np_builder *b, const np_value *x, int axis, const np_value *indices)
{
    np_shape shape = {0};
    append_axes(b, &shape, &x->shape, 0, axis);
    append_axes(b, &shape, &indices->shape, 0, indices->shape.rank);
    append_axes(b, &shape, &x->shape, axis + 1, x->shape.rank);
    return shape;
}

np_value *np_take(np_builder *b, np_value *x, int axis, np_value *indices)
{
    np_shape result = taken_shape(b, x, axis, indices);
    np_shape column = {3, {np_dim_of(1), np_shape_count(b, &indices->shape), np_dim_of(1)}};
    return pick_blocks(b, x, axis, axis + 1, np_reshape(b, indices, &column), &result);
}

/* The positions that constant indices name. NULL unless they are constant and may all be in range.
 */
static const np_dim *constant_positions(np_builder *b, const np_value *indices, np_dim size)
{
    np_dim count = np_shape_count(b, &indices->shape);
    if ((!indices->contents && indices->kind != NP_CONSTANT) || !np_dim_is_number(count)) {
        return NULL;
    }
    np_dim last = np_dim_sub(b, size, np_dim_of(1));
    np_dim *positions = NP_NEW(b->region, np_dim, count.code);
    const char *element = indices->data;
    size_t bytes = neap_type_size(indices->type);
    for (int64_t i = 0; i < count.code; i++) {
        np_dim index = indices->contents
                           ? indices->contents[i]
                           : np_dim_of(np_element_int(element + (size_t)i * bytes, indices->type));
        if (!np_dim_is_number(index)) {
            return NULL;
        }
        positions[i] = index.code < 0 ? np_dim_add(b, index, size) : index;
        if (np_dim_surely_less(b, positions[i], np_dim_of(0)) ||
            np_dim_surely_less(b, last, positions[i])) {
            return NULL;
        }
    }
    return positions;
}

/* The one step between neighbours, or 0 if there is none. */
static int64_t even_step(np_builder *b, const np_dim *positions, int64_t count)
{
    np_dim step = count > 1 ? np_dim_sub(b, positions[1], positions[0]) : np_dim_of(count);
    for (int64_t i = 2; i < count; i++) {
        if (np_dim_sub(b, positions[i], positions[i - 1]).code != step.code) {
            return 0;
        }
    }
    return np_dim_is_number(step) ? step.code : 0;
}

static void lower_gather(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *indices = np_indices_operand(b, call);
    int axis = np_axis(call, "axis", x->shape.rank);
    np_dim count = np_shape_count(b, &indices->shape);
    const np_dim *positions = constant_positions(b, indices, x->shape.dims[axis]);
    int64_t step = positions ? even_step(b, positions, count.code) : 0;
    if (step != 0) {
        np_shape shape = taken_shape(b, x, axis, indices);
        np_yield(call, np_reshape(b, np_slice(b, x, axis, positions[0], count, step), &shape));
    } else if (positions && count.code <= NP_MAX_CONTENTS) {
        np_yield(call, np_take(b, x, axis, np_sizes(b, &indices->shape, positions)));
    } else {
        np_yield(call,
                 np_take(b, x, axis, np_indices_within(b, call, indices, x->shape.dims[axis])));
    }
}

static void lower_gather_elements(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *indices = np_indices_operand(b, call);
    int axis = np_axis(call, "axis", x->shape.rank);
    np_yield(call, np_gather(b, x, np_element_positions(b, call, x, indices, axis, 0)));
}

static int shared_batch_axes(np_builder *b, np_call *call, const np_value *x,
                             const np_value *indices)
{
    int64_t count = np_int(call, "batch_dims");
    if (count < 0 || count >= x->shape.rank || count >= indices->shape.rank) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "batch_dims is %lld, which does not fit %s and indices %s",
                (long long)count, np_value_text(b, x), np_value_text(b, indices));
    }
    for (int axis = 0; axis < count; axis++) {
        if (np_dim_surely_differ(b, x->shape.dims[axis], indices->shape.dims[axis])) {
            np_fail(b, NEAP_ERROR_SHAPE, "%s and the indices %s differ on batch axis %d",
                    np_value_text(b, x), np_value_text(b, indices), axis);
        }
    }
    return (int)count;
}

static void lower_gather_nd(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *indices = np_indices_operand(b, call);
    int first = shared_batch_axes(b, call, x, indices);
    int last = indices->shape.rank - 1;
    int end = 0;
    np_value *picks = np_block_positions(b, call, x, indices, first, &end);
    np_shape columns = {3,
                        {np_shape_span(b, &indices->shape, 0, first),
                         np_shape_span(b, &indices->shape, first, last), np_dim_of(1)}};
    np_shape result = {0};
    append_axes(b, &result, &indices->shape, 0, last);
    append_axes(b, &result, &x->shape, end, x->shape.rank);
    np_yield(call, pick_blocks(b, x, first, end, np_reshape(b, picks, &columns), &result));
}

#define SOURCE NP_OPERAND("x", "The values to read from.")
#define AXIS NP_INT("axis", "0", "The axis that the indices are for.")

static const np_op ops[] = {
    {{"gather", "Takes whole slices along an axis, as NumPy's take does."},
     lower_gather,
     NP_PARAMETERS(SOURCE, NP_OPERAND("indices", "Integers, whose axes replace that axis."), AXIS,
                   NP_OUT_OF_RANGE)},
    {{"gather_elements", "Takes one element for each index, as NumPy's take_along_axis does."},
     lower_gather_elements,
     NP_PARAMETERS(SOURCE, NP_OPERAND("indices", "Integers of x's rank, in the result's shape."),
                   AXIS, NP_OUT_OF_RANGE)},
    {{"gather_nd", "Takes elements or slices at coordinates."},
     lower_gather_nd,
     NP_PARAMETERS(SOURCE, NP_OPERAND("indices", "Integers, with coordinates in the last axis."),
                   NP_INT("batch_dims", "0", "How many leading axes x and the indices share."),
                   NP_OUT_OF_RANGE)},
};

NP_DEFINE_OPS(gather, ops);
