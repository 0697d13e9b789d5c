#include "ir/scatter.h"
#include "ops/elementwise.h"
#include "ops/positions.h"

/* Sees x as `layout`, which is [groups, rows, width], with `count` positions for each group. */
static void yield_scattered(np_builder *b, np_call *call, const np_shape *layout,
                            np_value *positions, np_dim count, const np_shape *update_shape)
{
    np_value *x = np_operand(call, "x");
    np_value *updates = np_fit(b, np_operand(call, "updates"), x->type);
    np_shape grouped = {3, {layout->dims[0], count, layout->dims[2]}};
    if (updates->shape.rank > 0) {
        updates = np_reshape(b, np_broadcast(b, updates, update_shape), &grouped);
    }
    grouped.rank = 2;
    np_value *result =
        np_scatter(b, (np_scatter_rule)np_choice(call, "reduction"), np_reshape(b, x, layout),
                   np_reshape(b, positions, &grouped), updates);
    np_yield(call, np_reshape(b, result, &x->shape));
}

static void lower_scatter_elements(np_builder *b, np_call *call)
{
    const np_value *x = np_operand(call, "x");
    np_value *indices = np_indices_operand(b, call);
    const int rank = x->shape.rank;
    const int axis = np_axis(call, "axis", rank);
    np_expect_rank(b, indices, "indices", rank, rank);

    /* Leading axes that the indices cover whole are separate groups, which threads can share. */
    int first = 0;
    while (first < axis && x->shape.dims[first].code == indices->shape.dims[first].code) {
        first++;
    }
    np_shape layout = {3,
                       {np_shape_span(b, &x->shape, 0, first),
                        np_shape_span(b, &x->shape, first, rank), np_dim_of(1)}};
    yield_scattered(b, call, &layout, np_element_positions(b, call, x, indices, axis, first),
                    np_shape_span(b, &indices->shape, first, rank), &indices->shape);
}

static void lower_scatter_nd(np_builder *b, np_call *call)
{
    const np_value *x = np_operand(call, "x");
    np_value *indices = np_indices_operand(b, call);
    np_expect_rank(b, x, "x", 1, NEAP_MAX_RANK);
    np_expect_rank(b, indices, "indices", 1, NEAP_MAX_RANK);
    int end;
    np_value *positions = np_block_positions(b, call, x, indices, 0, &end);
    np_shape update_shape = positions->shape;
    for (int axis = end; axis < x->shape.rank; axis++) {
        np_shape_append(b, &update_shape, x->shape.dims[axis]);
    }
    np_shape layout = {3,
                       {np_dim_of(1), np_shape_span(b, &x->shape, 0, end),
                        np_shape_span(b, &x->shape, end, x->shape.rank)}};
    yield_scattered(b, call, &layout, positions, np_shape_count(b, &positions->shape),
                    &update_shape);
}

#define TARGET NP_OPERAND("x", "The values to start from.")
#define REDUCTION                                          \
    NP_CHOICE("reduction", "none|add|mul|max|min", "none", \
              "How an update joins the value in its place. Repeated indices apply in order.")

static const np_op ops[] = {
    {{"scatter_elements",
      "Copies x and puts one update at each index, as NumPy's put_along_axis does."},
     lower_scatter_elements,
     NP_PARAMETERS(TARGET, NP_OPERAND("indices", "Integers of x's rank."),
                   NP_OPERAND("updates", "The new values. They broadcast to the indices."),
                   NP_INT("axis", "0", "The axis that the indices are for."), REDUCTION,
                   NP_OUT_OF_RANGE)},
    {{"scatter_nd", "Copies x and puts elements or slices at coordinates."},
     lower_scatter_nd,
     NP_PARAMETERS(
         TARGET, NP_OPERAND("indices", "Integers, with coordinates in the last axis."),
         NP_OPERAND("updates", "The new values, for each set of coordinates. They broadcast."),
         REDUCTION, NP_OUT_OF_RANGE)},
};

NP_DEFINE_OPS(scatter, ops);
