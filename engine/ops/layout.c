#include "ops/elementwise.h"

static np_value *repeat_axis(np_builder *b, np_value *x, int axis, np_dim times)
{
    np_dim block = np_shape_span(b, &x->shape, axis, x->shape.rank);
    np_shape copies = {3, {np_shape_span(b, &x->shape, 0, axis), times, block}};
    np_dim strides[NEAP_MAX_RANK] = {block, np_dim_of(0), np_dim_of(1)};
    np_shape shape = x->shape;
    shape.dims[axis] = np_dim_mul(b, shape.dims[axis], times);
    return np_reshape(b, np_view(b, x, &copies, np_dim_of(0), strides), &shape);
}

static void lower_tile(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_shape repeats = np_shape_from(call, "repeats");
    if (repeats.rank != x->shape.rank) {
        np_fail(b, NEAP_ERROR_SHAPE, "repeats has %d counts, but %s has %d axes", repeats.rank,
                np_value_text(b, x), x->shape.rank);
    }
    for (int axis = repeats.rank - 1; axis >= 0; axis--) {
        if (!np_dim_is(repeats.dims[axis], 1)) {
            x = repeat_axis(b, x, axis, repeats.dims[axis]);
        }
    }
    np_yield(call, x);
}

enum { BATCH, CHANNELS, HEIGHT, WIDTH };

static np_dim block_size(np_builder *b, np_call *call, const np_value *x)
{
    np_expect_rank(b, x, "x", 4, 4);
    int64_t size = np_int(call, "blocksize");
    if (size < 1) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "blocksize must be at least 1, but is %lld",
                (long long)size);
    }
    return np_dim_of(size);
}

static np_dim exact_quotient(np_builder *b, const np_value *x, int axis, np_dim divisor)
{
    np_dim quotient = np_dim_div(b, x->shape.dims[axis], divisor);
    if (np_dim_surely_differ(b, np_dim_mul(b, quotient, divisor), x->shape.dims[axis])) {
        np_fail(b, NEAP_ERROR_SHAPE, "axis %d of %s is not a multiple of %s", axis,
                np_value_text(b, x), np_dim_text(b, divisor));
    }
    return quotient;
}

static np_value *shuffle(np_builder *b, np_value *x, const np_shape *split, const int *order,
                         const np_shape *joined)
{
    return np_reshape(b, np_transpose(b, np_reshape(b, x, split), order), joined);
}

static void lower_depth_to_space(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_dim block = block_size(b, call, x);
    const np_dim *size = x->shape.dims;
    np_dim depth = exact_quotient(b, x, CHANNELS, np_dim_mul(b, block, block));
    bool depth_last = np_choice(call, "mode") == 0;
    np_shape split = {6,
                      {size[BATCH], depth_last ? block : depth, block, depth_last ? depth : block,
                       size[HEIGHT], size[WIDTH]}};
    np_shape joined = {4,
                       {size[BATCH], depth, np_dim_mul(b, size[HEIGHT], block),
                        np_dim_mul(b, size[WIDTH], block)}};
    static const int orders[2][NEAP_MAX_RANK] = {{0, 1, 4, 2, 5, 3}, {0, 3, 4, 1, 5, 2}};
    np_yield(call, shuffle(b, x, &split, orders[depth_last], &joined));
}

static void lower_space_to_depth(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_dim block = block_size(b, call, x);
    const np_dim *size = x->shape.dims;
    np_dim height = exact_quotient(b, x, HEIGHT, block);
    np_dim width = exact_quotient(b, x, WIDTH, block);
    np_dim depth = np_dim_mul(b, size[CHANNELS], np_dim_mul(b, block, block));
    np_shape split = {6, {size[BATCH], size[CHANNELS], height, block, width, block}};
    np_shape joined = {4, {size[BATCH], depth, height, width}};
    static const int orders[2][NEAP_MAX_RANK] = {{0, 3, 5, 1, 2, 4}, {0, 1, 3, 5, 2, 4}};
    np_yield(call, shuffle(b, x, &split, orders[np_choice(call, "mode")], &joined));
}

static void lower_trilu(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_expect_rank(b, x, "x", 2, NEAP_MAX_RANK);
    np_value *k = np_scalar_operand(b, call, "k");
    if (!np_type_is_integer(k->type)) {
        np_fail(b, NEAP_ERROR_TYPE, "k must be an integer, but is %s", np_value_text(b, k));
    }
    np_shape matrix = {2, {x->shape.dims[x->shape.rank - 2], x->shape.dims[x->shape.rank - 1]}};
    neap_type type = np_index_type(b, np_dim_max(b, matrix.dims[0], matrix.dims[1]));
    k = np_convert(b, k, type, NP_ROUND_ZERO, true);
    np_value *row = np_coordinate(b, type, &matrix, 0);
    np_value *diagonal = np_sub(b, np_coordinate(b, type, &matrix, 1), row);
    np_value *kept = np_bool(call, "upper") ? np_binary(b, NK_LE, k, diagonal)
                                            : np_binary(b, NK_LE, diagonal, k);
    np_yield(call, np_where(b, kept, x, np_scalar(b, x->type, 0)));
}

#define BLOCKS                                                                                  \
    NP_PARAMETERS(NP_OPERAND("x", "[N, C, H, W]."),                                             \
                  NP_INT("blocksize", NP_REQUIRED, "The side of a block."),                     \
                  NP_CHOICE("mode", "dcr|crd", "dcr",                                           \
                            "Whether the channel varies fastest in the depth, or the place in " \
                            "the block."))

static const np_op ops[] = {
    {{"tile", "Repeats the whole of x along its axes."},
     lower_tile,
     NP_PARAMETERS(NP_X, NP_INTS("repeats", NP_REQUIRED, "The count of copies along each axis."))},
    {{"depth_to_space", "Moves channels into square blocks of pixels."},
     lower_depth_to_space,
     BLOCKS},
    {{"space_to_depth", "Moves square blocks of pixels into channels."},
     lower_space_to_depth,
     BLOCKS},
    {{"trilu", "Keeps a triangle of each matrix, and zeroes the rest."},
     lower_trilu,
     NP_PARAMETERS(NP_OPERAND("x", "Matrices in the last two axes."),
                   NP_OPERAND_OR("k", "0", "The last diagonal kept, counted up from the main one."),
                   NP_BOOL("upper", "true", "Whether to keep the upper triangle, or the lower."))},
};

NP_DEFINE_OPS(layout, ops);
