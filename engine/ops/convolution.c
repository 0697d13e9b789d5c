/* Convolutions. They work with the channels last, between two views that cost nothing in a chain.
 */
#include "ir/conv.h"
#include "ops/quantized_factors.h"
#include "ops/windows.h"

static np_conv_details read_details(np_builder *b, np_call *call, const np_value *x)
{
    const np_value *w = np_operand(call, "w");
    np_expect_rank(b, w, "w", x->shape.rank, x->shape.rank);
    int rank = x->shape.rank - 2;
    int64_t sizes[NP_MAX_WINDOW_RANK], stated[NP_MAX_WINDOW_RANK];
    np_read_per_axis(b, call, "kernel_shape", rank, 1, stated);
    for (int i = 0; i < rank; i++) {
        sizes[i] = np_dim_fixed(b, w->shape.dims[i + 2]);
        if (np_ints(call, "kernel_shape").count > 0 && stated[i] != sizes[i]) {
            np_fail(b, NEAP_ERROR_SHAPE, "kernel_shape has %lld on spatial axis %d, but w is %s",
                    (long long)stated[i], i, np_value_text(b, w));
        }
    }
    return (np_conv_details){np_read_window(b, call, rank, sizes), np_int(call, "group")};
}

static np_value *convolve(np_builder *b, np_call *call, np_value *x, np_value *w, np_value *bias)
{
    np_conv_details details = read_details(b, call, x);
    np_pad_to_same(b, call, x, &details.window);
    return np_conv(b, x, w, bias, &details);
}

static void lower_conv(np_builder *b, np_call *call)
{
    np_value *x = np_channels_last(b, call);
    np_value *result = convolve(b, call, x, np_operand(call, "w"), np_operand(call, "bias"));
    np_yield(call, np_restore_layout(b, call, result));
}

/* The spatial sizes that output_shape asks for, or NULL. Some models list all the axes. */
static const np_dim *wanted_sizes(np_builder *b, np_call *call, int rank)
{
    np_dim_list sizes = np_sizes_of(call, "output_shape");
    if (sizes.count == 0) {
        return NULL;
    }
    if (sizes.count != rank && sizes.count != rank + 2) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "output_shape has %d sizes, but x has %d spatial axes",
                sizes.count, rank);
    }
    const np_dim *spatial =
        sizes.items + (sizes.count > rank ? 1 + np_channels_come_first(call) : 0);
    for (int i = 0; i < rank; i++) {
        if (np_dim_surely_less(b, spatial[i], np_dim_of(0))) {
            np_fail(b, NEAP_ERROR_ARGUMENT, "output_shape has the negative size %s",
                    np_dim_text(b, spatial[i]));
        }
    }
    return spatial;
}

static void pad_transposed(np_builder *b, np_call *call, const np_value *x, np_window *window)
{
    int rank = (int)window->rank, mode = np_choice(call, "auto_pad");
    int64_t extra[NP_MAX_WINDOW_RANK];
    np_read_per_axis(b, call, "output_padding", rank, 0, extra);
    const np_dim *wanted = wanted_sizes(b, call, rank);
    for (int i = 0; i < rank; i++) {
        np_window_axis *axis = &window->axes[i];
        if (wanted || mode == NP_AUTO_PAD_SAME_UPPER || mode == NP_AUTO_PAD_SAME_LOWER) {
            np_dim spread = np_dim_mul(b, x->shape.dims[i + 1], np_dim_of(axis->stride));
            np_dim rim = np_dim_of(np_window_extent(axis) - axis->stride + extra[i]);
            np_dim total = wanted ? np_dim_sub(b, np_dim_add(b, spread, rim), wanted[i]) : rim;
            np_share_padding(b, axis, total, mode == NP_AUTO_PAD_SAME_UPPER);
        }
        axis->after = np_dim_sub(b, axis->after, np_dim_of(extra[i]));
    }
}

static void lower_conv_transpose(np_builder *b, np_call *call)
{
    np_value *x = np_channels_last(b, call);
    np_conv_details details = read_details(b, call, x);
    details.transposed = true;
    pad_transposed(b, call, x, &details.window);
    np_value *result = np_conv(b, x, np_operand(call, "w"), np_operand(call, "bias"), &details);
    np_yield(call, np_restore_layout(b, call, result));
}

/* With the zero points taken off, the padding is 0 as for floats. */
static np_value *integer_sums(np_builder *b, np_call *call, np_value *bias)
{
    np_value *x = np_channels_last(b, call), *w = np_operand(call, "w");
    np_expect_rank(b, w, "w", x->shape.rank, x->shape.rank);
    x = np_centre_factor(b, call, x, "x_zero_point", NP_PER_TENSOR);
    return convolve(b, call, x, np_centre_factor(b, call, w, "w_zero_point", 0), bias);
}

static void lower_conv_integer(np_builder *b, np_call *call)
{
    np_yield(call, np_restore_layout(b, call, integer_sums(b, call, NULL)));
}

static void lower_qlinear_conv(np_builder *b, np_call *call)
{
    np_value *bias = np_operand(call, "bias");
    if (bias && !np_type_is_integer(bias->type)) {
        np_fail(b, NEAP_ERROR_TYPE, "the bias must hold integers, not %s", np_value_text(b, bias));
    }
    np_value *sums = integer_sums(b, call, bias ? np_cast(b, bias, NEAP_I32) : NULL);
    np_value *result = np_requantize(b, call, sums, NP_PER_TENSOR, sums->shape.rank - 1);
    np_yield(call, np_restore_layout(b, call, result));
}

#define X_HELP "The input: [N, C, spatial...], or [N, spatial..., C] with layout nhwc."
#define W_HELP "The weights, in either layout: [M, C / group, kernel...]."
#define BIAS NP_OPERAND_OR("bias", NP_OPTIONAL, "One addend for each of the M output channels.")
#define PER_CHANNEL "one, or one for each output channel"

#define ATTRIBUTES                                                                   \
    NP_WINDOW_PARAMETERS,                                                            \
        NP_INT("group", "1", "The number of groups of channels, which do not mix."), \
        NP_LAYOUT_PARAMETER,                                                         \
        NP_INTS("kernel_shape", NP_OPTIONAL, "The spatial sizes of w, which are only checked.")

static const np_op ops[] = {
    {{"conv", "Slides weights over the spatial axes without flipping them, as networks do."},
     lower_conv,
     NP_PARAMETERS(NP_OPERAND("x", X_HELP), NP_OPERAND("w", W_HELP), BIAS, ATTRIBUTES)},
    {{"conv_transpose", "The transpose of conv: each input adds a scaled copy of the weights to "
                        "the result, and the pads are cut off."},
     lower_conv_transpose,
     NP_PARAMETERS(NP_OPERAND("x", X_HELP),
                   NP_OPERAND("w", "The weights, in either layout: [C, M / group, kernel...]."),
                   BIAS, ATTRIBUTES,
                   NP_INTS("output_padding", NP_OPTIONAL,
                           "How much longer each spatial axis is at its end; 0 if left out."),
                   NP_INTS("output_shape", NP_OPTIONAL,
                           "The spatial sizes of the result, which replace pads."))},
    {{"conv_integer", "The exact i32 convolution of u8 or i8 values, less their zero points."},
     lower_conv_integer,
     NP_PARAMETERS(
         NP_OPERAND("x", X_HELP), NP_OPERAND("w", W_HELP),
         NP_OPERAND_OR("x_zero_point", NP_OPTIONAL, "The zero point of x: one value."),
         NP_OPERAND_OR("w_zero_point", NP_OPTIONAL, "The zero point of w: " PER_CHANNEL "."),
         ATTRIBUTES)},
    {{"qlinear_conv", "The convolution of quantised u8 or i8 values, quantised again."},
     lower_qlinear_conv,
     NP_PARAMETERS(NP_QLINEAR_OPERANDS(X_HELP, "one value", W_HELP, PER_CHANNEL),
                   NP_OPERAND_OR("bias", NP_OPTIONAL,
                                 "One i32 for each output channel, in units of x_scale * w_scale."),
                   ATTRIBUTES)},
};

NP_DEFINE_OPS(convolution, ops);
