/* The convolution primitive. */
#ifndef NP_IR_CONV_H
#define NP_IR_CONV_H

#include "ir/window.h"

/* The operands are x [N, spatial..., C], the weights and perhaps a bias [M], and the result is
 * [N, spatial..., M]. The weights are [M, C / groups, window...], or [C, M / groups, window...]
 * when transposed. All have one type: f32, f64, i32 or i64.
 *
 * Each element is one chain of FMAs from +0, over its taps in row-major order and within each tap
 * over the channels. The bias is added last. Integers wrap. */
typedef struct np_conv_details {
    np_window window;
    int64_t groups;
    int64_t transposed;

    /* 2 or 4 asks for Winograd's tiles of that side in place of the chains, as kernels/winograd.h
     * computes them. It is for f32 and constant 3 x 3 weights, without groups, strides or dilation.
     */
    int64_t winograd_side;
} np_conv_details;

/* Whether each output channel has one input channel of its own. */
static inline bool np_conv_is_depthwise(const np_conv_details *details, int64_t inputs,
                                        int64_t outputs)
{
    return details->groups == inputs && details->groups == outputs;
}

/* The window's sizes must be those of the weights. `bias` may be NULL. The operands promote, and
 * f16 is computed in f32 and rounded once. */
np_value *np_conv(np_builder *b, np_value *x, np_value *weights, np_value *bias,
                  const np_conv_details *details);

#endif
