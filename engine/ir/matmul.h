/* The matrix product primitive. It has no details.
 *
 * Its operands are x [..., M, K], y [..., K, N] with the same leading axes, and if N > 1 perhaps a
 * bias [N]. They and the result [..., M, N] have one type: f32, f64, i32 or i64. Each element is
 * one chain of FMAs from +0 in ascending k, to which the bias is added last. Integers wrap. */
#ifndef NP_IR_MATMUL_H
#define NP_IR_MATMUL_H

#include "ir/builder.h"

/* NumPy's matmul, plus `bias`, which may be NULL and otherwise broadcasts to the result. The
 * operands promote. f16 is computed in f32 and rounded once. */
np_value *np_matmul(np_builder *b, np_value *x, np_value *y, np_value *bias);

/* Casts the factors of a product, and the addends among them, to the type that it is computed in.
 * Returns the type of its result. */
neap_type np_widen_factors(np_builder *b, np_value **values, int count);

#endif
