#include "ir/conv.h"

#include "ir/maps.h"
#include "ir/matmul.h"
#include "ir/views.h"

/* Groups with one input and fewer outputs than this would leave most of a vector unused. */
#define NARROW_GROUP 8

static int64_t output_channels(np_builder *b, const np_value *x, const np_value *weights,
                               const np_conv_details *details)
{
    int64_t groups = details->groups;
    int64_t all_groups = np_dim_fixed(b, weights->shape.dims[0]);
    if (groups < 1 || all_groups % groups != 0) {
        np_fail(b, NEAP_ERROR_ARGUMENT,
                "group is %lld, but must be positive and divide the first axis of the weights %s",
                (long long)groups, np_value_text(b, weights));
    }
    int64_t other = np_dim_fixed(b, np_dim_mul(b, weights->shape.dims[1], np_dim_of(groups)));
    int64_t inputs = details->transposed ? all_groups : other;
    np_dim channels = x->shape.dims[x->shape.rank - 1];
    if (np_dim_surely_differ(b, channels, np_dim_of(inputs))) {
        np_fail(b, NEAP_ERROR_SHAPE,
                "x has %s channels, but the weights %s with group %lld take %lld",
                np_dim_text(b, channels), np_value_text(b, weights), (long long)groups,
                (long long)inputs);
    }
    return details->transposed ? other : all_groups;
}

static np_shape transposed_result(np_builder *b, const np_value *x, const np_window *window,
                                  np_dim channels)
{
    np_shape shape = {1, {x->shape.dims[0]}};
    for (int i = 0; i < window->rank; i++) {
        const np_window_axis *axis = &window->axes[i];
        np_dim input = x->shape.dims[i + 1];
        np_dim spread = np_dim_mul(b, input, np_dim_of(axis->stride));
        np_dim full = np_dim_add(b, spread, np_dim_of(np_window_extent(axis) - axis->stride));
        np_dim padding = np_dim_add(b, axis->before, axis->after);
        np_dim size = np_dim_sub(b, full, padding);
        bool negative = np_dim_surely_less(b, size, np_dim_of(0));
        if (negative && !np_dim_is(input, 0)) {
            np_fail(b, NEAP_ERROR_SHAPE,
                    "the pads remove %s from spatial axis %d, which has only %s",
                    np_dim_text(b, padding), i, np_dim_text(b, full));
        }
        np_shape_append(b, &shape, negative ? np_dim_of(0) : size);
    }
    np_shape_append(b, &shape, channels);
    return shape;
}

/* Gives every output channel an input channel of its own, which makes the convolution depthwise. */
static void repeat_channels(np_builder *b, np_value **operands, np_conv_details *details,
                            int64_t outputs)
{
    np_shape shape = operands[0]->shape, repeated = shape;
    np_shape_append(b, &repeated, np_dim_of(outputs / details->groups));
    shape.dims[shape.rank - 1] = np_dim_of(outputs);
    np_value *copies = np_broadcast(b, np_unsqueeze(b, operands[0], shape.rank), &repeated);
    operands[0] = np_reshape(b, copies, &shape);

    shape = operands[1]->shape;
    shape.dims[0] = np_dim_of(outputs);
    shape.dims[1] = np_dim_of(1);
    operands[1] = np_reshape(b, operands[1], &shape);
    details->groups = outputs;
}

np_value *np_conv(np_builder *b, np_value *x, np_value *weights, np_value *bias,
                  const np_conv_details *details)
{
    int64_t outputs = output_channels(b, x, weights, details);
    np_dim channels = np_dim_of(outputs);
    if (bias && (bias->shape.rank != 1 || np_dim_surely_differ(b, bias->shape.dims[0], channels))) {
        np_fail(b, NEAP_ERROR_SHAPE,
                "the bias is %s, but needs one value for each of %lld channels",
                np_value_text(b, bias), (long long)outputs);
    }
    np_shape shape = details->transposed
                         ? transposed_result(b, x, &details->window, channels)
                         : np_window_result(b, x, &details->window, false, channels);
    np_value *operands[] = {x, weights, bias};
    int count = bias ? 3 : 2;
    neap_type type = np_widen_factors(b, operands, count);

    np_conv_details chosen = *details;
    int64_t width = outputs / chosen.groups;
    if (chosen.groups > 1 && np_dim_is(x->shape.dims[shape.rank - 1], chosen.groups) && width > 1 &&
        width < NARROW_GROUP) {
        repeat_channels(b, operands, &chosen, outputs);
    }
    np_value *result =
        np_emit(b, NP_CONV, operands[0]->type, &shape, operands, count, &chosen, sizeof chosen);
    return np_cast(b, result, type);
}
