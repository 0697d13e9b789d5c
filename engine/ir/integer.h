/* The two primitives that multiply bytes. No operation emits them: a pass puts them in the place of
 * a product or convolution of widened bytes.
 *
 * The operands are x and w, each u8 or i8, and then their zero points as i32. The result is the
 * sum of (x - x_zero) * (w - w_zero), and wraps in i32.
 *
 * NP_INTEGER_MATMUL has x [..., M, K], w [..., K, N], x_zero [..., M, 1] and w_zero [..., 1, N],
 * with the same leading axes, and no details.
 *
 * NP_INTEGER_CONV has the x, w and details of an NP_CONV that is not transposed. x_zero has one
 * value for each image, which fits x's type, and w_zero one for each output channel. Their other
 * axes have size 1. */
#ifndef NP_IR_INTEGER_H
#define NP_IR_INTEGER_H

#include "ir/conv.h"

enum { NP_INTEGER_X, NP_INTEGER_W, NP_INTEGER_X_ZERO, NP_INTEGER_W_ZERO, NP_INTEGER_OPERANDS };

#endif
