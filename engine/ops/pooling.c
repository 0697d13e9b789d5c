/* Pooling. Like convolution, it works with the channels last. */
#include "ir/pool.h"
#include "ir/reduce.h"
#include "ops/windows.h"

static np_value *pool(np_builder *b, np_call *call, np_pooling pooling, np_value *x)
{
    int rank = x->shape.rank - 2;
    if (np_ints(call, "kernel_shape").count == 0) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "kernel_shape is empty, but x has %d spatial axes", rank);
    }
    int64_t sizes[NP_MAX_WINDOW_RANK];
    np_read_per_axis(b, call, "kernel_shape", rank, 1, sizes);
    np_window window = np_read_window(b, call, rank, sizes);
    np_pad_to_same(b, call, x, &window);
    return np_pool_windows(b, pooling, x, &window, np_bool(call, "ceil_mode"));
}

/* Turns positions in x, which has its channels last, into positions in the user's order of axes. */
static np_value *renumber(np_builder *b, np_call *call, const np_value *x, np_value *positions)
{
    int64_t storage_order = np_int(call, "storage_order");
    if (storage_order != 0 && storage_order != 1) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "storage_order must be 0 or 1, not %lld",
                (long long)storage_order);
    }
    int last = x->shape.rank - 1, first_spatial = np_channels_come_first(call) ? 2 : 1;
    np_dim strides[NEAP_MAX_RANK];
    np_shape_strides(b, &x->shape, strides);
    np_value *index = np_scalar(b, NEAP_I64, 0);
    for (int i = 0; i <= last; i++) {
        int spatial = i - first_spatial;
        int axis = i == 0 ? 0 : last;
        if (spatial >= 0 && spatial < last - 1) {
            axis = storage_order ? last - 1 - spatial : 1 + spatial;
        }
        np_value *size = np_size(b, x->shape.dims[axis]);
        np_value *above = np_binary(b, NK_DIV, positions, np_size(b, strides[axis]));
        index = np_add(b, np_mul(b, index, size), np_binary(b, NK_REM, above, size));
    }
    return np_where(b, np_binary(b, NK_LT, positions, np_integer(b, 0)), positions, index);
}

static void lower_max_pool(np_builder *b, np_call *call)
{
    np_value *x = np_channels_last(b, call);
    np_yield(call, np_restore_layout(b, call, pool(b, call, NP_POOL_MAX, x)));
    np_value *indices = renumber(b, call, x, pool(b, call, NP_POOL_ARGMAX, x));
    np_yield(call, np_restore_layout(b, call, indices));
}

static void lower_average_pool(np_builder *b, np_call *call)
{
    np_pooling pooling =
        np_bool(call, "count_include_pad") ? NP_POOL_PADDED_AVERAGE : NP_POOL_AVERAGE;
    np_yield(call, np_restore_layout(b, call, pool(b, call, pooling, np_channels_last(b, call))));
}

static void lower_global_pool(np_builder *b, np_call *call)
{
    np_value *x = np_channels_last(b, call);
    unsigned spatial = (1U << (x->shape.rank - 1)) - 2;
    np_value *result = call->op->variant == NP_POOL_MAX
                           ? np_reduce(b, NP_REDUCE_MAX, x, spatial, true)
                           : np_mean(b, x, spatial, true);
    np_yield(call, np_restore_layout(b, call, result));
}

#define INPUT \
    NP_OPERAND("x", "The input: [N, C, spatial...], or [N, spatial..., C] with layout nhwc.")

#define ATTRIBUTES                                                                          \
    NP_INTS("kernel_shape", NP_REQUIRED,                                                    \
            "The window's size on each spatial axis, or one for all."),                     \
        NP_WINDOW_PARAMETERS,                                                               \
        NP_BOOL("ceil_mode", "false",                                                       \
                "Keeps a last window that starts on the input but runs past the padding."), \
        NP_LAYOUT_PARAMETER

static const np_op ops[] = {
    {{"max_pool",
      "The greatest value in each window, and its flat position in x. NaN is passed on, and ties "
      "take the first.",
      "y|indices"},
     lower_max_pool,
     NP_PARAMETERS(INPUT, ATTRIBUTES,
                   NP_INT("storage_order", "0",
                          "With 1, the indices count the spatial axes in column-major order."))},
    {{"average_pool", "The mean of each window. Integers give f32."},
     lower_average_pool,
     NP_PARAMETERS(INPUT, ATTRIBUTES,
                   NP_BOOL("count_include_pad", "false", "Whether the padding counts, as zeros."))},
    {{"global_average_pool", "The mean of each channel. The spatial axes stay, with size 1."},
     lower_global_pool,
     NP_PARAMETERS(INPUT, NP_LAYOUT_PARAMETER),
     NP_POOL_AVERAGE},
    {{"global_max_pool", "The greatest value of each channel. The spatial axes stay, with size 1."},
     lower_global_pool,
     NP_PARAMETERS(INPUT, NP_LAYOUT_PARAMETER),
     NP_POOL_MAX},
};

NP_DEFINE_OPS(pooling, ops);
