#include "ops/elementwise.h"

#include <neap/graph.h>

static const char *sizes_text(np_builder *b, np_dim_list sizes)
{
    np_text text = {.region = b->region};
    np_text_print(&text, "[");
    for (int i = 0; i < sizes.count; i++) {
        np_text_print(&text, "%s%s", i ? ", " : "", np_dim_text(b, sizes.items[i]));
    }
    np_text_print(&text, "]");
    return text.chars;
}

/* Without the empty axes, -1 still has one answer for an empty batch. */
static np_dim count_without_zeros(np_builder *b, const np_shape *shape)
{
    np_dim count = np_dim_of(1);
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!np_dim_is(shape->dims[axis], 0)) {
            count = np_dim_mul(b, count, shape->dims[axis]);
        }
    }
    return count;
}

static np_dim remaining_size(np_builder *b, const np_shape *whole, const np_shape *others)
{
    np_dim count = np_shape_count(b, others);
    if (np_dim_is(count, 0)) {
        return np_dim_div(b, count_without_zeros(b, whole), count_without_zeros(b, others));
    }
    return np_dim_div(b, np_shape_count(b, whole), count);
}

static void lower_reshape(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_dim_list sizes = np_sizes_of(call, "shape");
    bool zero_copies = !np_bool(call, "allowzero");
    np_shape shape = {0};
    int inferred = -1;
    for (int axis = 0; axis < sizes.count; axis++) {
        np_dim size = sizes.items[axis];
        if (np_dim_is(size, -1)) {
            if (inferred >= 0) {
                np_fail(b, NEAP_ERROR_ARGUMENT, "only one size may be -1, but the shape is %s",
                        sizes_text(b, sizes));
            }
            inferred = axis;
            size = np_dim_of(1);
        } else if (zero_copies && np_dim_is(size, 0)) {
            if (axis >= x->shape.rank) {
                np_fail(b, NEAP_ERROR_SHAPE, "the 0 in %s copies axis %d, which %s lacks",
                        sizes_text(b, sizes), axis, np_value_text(b, x));
            }
            size = x->shape.dims[axis];
        }
        np_shape_append(b, &shape, size);
    }
    if (inferred >= 0) {
        shape.dims[inferred] = remaining_size(b, &x->shape, &shape);
    }
    if (np_dim_surely_differ(b, np_shape_count(b, &shape), np_shape_count(b, &x->shape))) {
        np_fail(b, NEAP_ERROR_SHAPE, "the elements of %s do not fill the shape %s exactly",
                np_value_text(b, x), sizes_text(b, sizes));
    }
    np_yield(call, np_reshape(b, x, &shape));
}

static void lower_flatten(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int rank = x->shape.rank;
    int axis = np_int(call, "axis") == rank ? rank : np_axis(call, "axis", rank);
    np_shape shape = {
        2, {np_shape_span(b, &x->shape, 0, axis), np_shape_span(b, &x->shape, axis, rank)}};
    np_yield(call, np_reshape(b, x, &shape));
}

static void lower_squeeze(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    bool chosen = np_given(call, "axes");
    unsigned axes = np_axes(call, "axes", x->shape.rank);
    np_shape shape = {0};
    for (int axis = 0; axis < x->shape.rank; axis++) {
        np_dim size = x->shape.dims[axis];
        bool dropped = chosen ? (axes >> axis & 1) : np_dim_equal(b, size, np_dim_of(1));
        if (!dropped) {
            np_shape_append(b, &shape, size);
        } else if (np_dim_surely_differ(b, size, np_dim_of(1))) {
            np_fail(b, NEAP_ERROR_SHAPE, "axis %d of %s does not have size 1", axis,
                    np_value_text(b, x));
        }
    }
    np_yield(call, np_reshape(b, x, &shape));
}

static void lower_unsqueeze(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int added = np_ints(call, "axes").count;
    if (added > NEAP_MAX_RANK - x->shape.rank) {
        np_fail(b, NEAP_ERROR_LIMIT, "%d more axes take %s past the rank limit of %d", added,
                np_value_text(b, x), NEAP_MAX_RANK);
    }
    np_shape shape = {.rank = x->shape.rank + added};
    unsigned axes = np_axes(call, "axes", shape.rank);
    for (int axis = 0, kept = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = (axes >> axis & 1) ? np_dim_of(1) : x->shape.dims[kept++];
    }
    np_yield(call, np_reshape(b, x, &shape));
}

static void lower_transpose(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int rank = x->shape.rank;
    bool chosen = np_given(call, "perm");
    np_int_list perm = np_ints(call, "perm");
    if (chosen && perm.count != rank) {
        np_fail(b, NEAP_ERROR_SHAPE, "perm has %d axes, but %s has %d", perm.count,
                np_value_text(b, x), rank);
    }
    int order[NEAP_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        order[axis] = chosen ? np_axis_of(b, perm.items[axis], rank) : rank - 1 - axis;
    }
    np_yield(call, np_transpose(b, x, order));
}

static void lower_expand(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_shape wanted = np_shape_from(call, "shape");
    np_shape shape = np_shape_broadcast(b, &x->shape, &wanted);
    np_yield(call, np_broadcast(b, x, &shape));
}

/* In the order of neap_type, from its first member. */
#define TYPE_NAMES "bool|u8|i8|u16|i16|u32|i32|i64|f16|f32|f64"

static np_value *with_expected_type(np_builder *b, np_value *x, np_int_list choices)
{
    np_text names = {.region = b->region};
    for (int i = 0; i < choices.count; i++) {
        neap_type type = (neap_type)(NEAP_BOOL + choices.items[i]);
        if (type == x->type) {
            return np_cast(b, x, type);
        }
        np_text_print(&names, "%s%s", i ? " or " : "", neap_type_name(type));
    }
    neap_type first = (neap_type)(NEAP_BOOL + choices.items[0]);
    if (x->literal && (neap_type_is_float(first) || !neap_type_is_float(x->type))) {
        return np_fit(b, x, first);
    }
    np_fail(b, NEAP_ERROR_TYPE, "expected %s, but got %s", names.chars, np_value_text(b, x));
}

static bool may_match(np_builder *b, const np_shape *shape, np_dim_list sizes)
{
    if (sizes.count != shape->rank) {
        return false;
    }
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!np_dim_is(sizes.items[axis], NEAP_ANY_SIZE) &&
            np_dim_surely_differ(b, sizes.items[axis], shape->dims[axis])) {
            return false;
        }
    }
    return true;
}

static void lower_expect(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_int_list types = np_choices(call, "types");
    np_dim_list sizes = np_sizes_of(call, "shape");
    if (np_given(call, "shape") && !may_match(b, &x->shape, sizes)) {
        np_fail(b, NEAP_ERROR_SHAPE, "expected the shape %s, but got %s", sizes_text(b, sizes),
                np_value_text(b, x));
    }
    np_yield(call, types.count ? with_expected_type(b, x, types) : x);
}

static const np_op ops[] = {
    {{"reshape", "The same elements, in row-major order, in another shape."},
     lower_reshape,
     NP_PARAMETERS(NP_X,
                   NP_INTS("shape", NP_REQUIRED,
                           "The sizes. One may be -1, for whatever is left; 0 copies x's size."),
                   NP_BOOL("allowzero", "false", "Makes 0 an empty axis instead."))},
    {{"flatten", "Reshapes into a matrix."},
     lower_flatten,
     NP_PARAMETERS(NP_X, NP_INT("axis", "1", "The axes before this one become the rows."))},
    {{"squeeze", "Removes axes of size 1."},
     lower_squeeze,
     NP_PARAMETERS(NP_X, NP_INTS("axes", NP_OPTIONAL, "Which ones; by default all of them."))},
    {{"unsqueeze", "Inserts axes of size 1."},
     lower_unsqueeze,
     NP_PARAMETERS(NP_X, NP_INTS("axes", NP_REQUIRED, "Their places in the result."))},
    {{"transpose", "Reorders the axes."},
     lower_transpose,
     NP_PARAMETERS(NP_X, NP_INTS("perm", NP_OPTIONAL,
                                 "The axis of x for each of the result's; by default reversed."))},
    {{"expand", "Broadcasts x with a shape."},
     lower_expand,
     NP_PARAMETERS(NP_X, NP_INTS("shape", NP_REQUIRED, "The sizes. A 1 keeps x's size."))},
    {{"expect", "Passes x on, and fails unless it has one of the types and the shape."},
     lower_expect,
     NP_PARAMETERS(
         NP_X, NP_CHOICES("types", TYPE_NAMES, NP_OPTIONAL, "By default any type."),
         NP_INTS("shape", NP_OPTIONAL, "The sizes, with -1 for any size; by default any shape."))},
};

NP_DEFINE_OPS(shape, ops);
