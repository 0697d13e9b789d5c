/* What the quantised products and convolutions share. Their sums are exact in i32. */
#ifndef NP_OPS_QUANTIZED_FACTORS_H
#define NP_OPS_QUANTIZED_FACTORS_H

#include "ops/registry.h"

/* A scale or zero point is one value. Where it has an axis, it may also be a list along that axis,
 * or have a higher rank and broadcast. */
#define NP_PER_TENSOR (-1)

/* The operands of qlinear_matmul and qlinear_conv, in ONNX's order. */
#define NP_QLINEAR_OPERANDS(x_help, x_extent, w_help, w_extent)                                    \
    NP_OPERAND("x", x_help), NP_OPERAND("x_scale", "The scale of x: " x_extent "."),               \
        NP_OPERAND("x_zero_point", "The zero point of x: " x_extent "."), NP_OPERAND("w", w_help), \
        NP_OPERAND("w_scale", "The scale of w: " w_extent "."),                                    \
        NP_OPERAND("w_zero_point", "The zero point of w: " w_extent "."),                          \
        NP_OPERAND("y_scale", "The scale of the result."),                                         \
        NP_OPERAND(                                                                                \
            "y_zero_point",                                                                        \
            "The zero point of the result, which takes its type; that of x for a plain number.")

/* The 8-bit `factor` as i32, less the operand `zero_point` if that was given. */
np_value *np_centre_factor(np_builder *b, np_call *call, np_value *factor, const char *zero_point,
                           int axis);

/* Scales the sums, rounds them to nearest, adds y_zero_point and saturates. The scales of x and w
 * run along the given axes of the sums. */
np_value *np_requantize(np_builder *b, np_call *call, np_value *sums, int x_axis, int w_axis);

#endif
