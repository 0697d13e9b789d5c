/* The top-k primitive, and the order that it uses: NaN is the largest value, -0 lies below +0, and
 * of equal values the one with the lowest index comes first.
 *
 * It has no details. The operand holds keys [outer, length, inner] of i32 or i64. The result is
 * [outer, k, inner] of i64: the indices of the k largest, the largest first. */
#ifndef NP_IR_TOP_K_H
#define NP_IR_TOP_K_H

#include "ir/builder.h"

/* The i64 indices of the k largest or smallest along `axis`, whose size must be at least k. */
np_value *np_top_k(np_builder *b, np_value *x, int axis, np_dim k, bool largest);

/* The same for k = 1, where `last` gives a tie to the highest index instead. */
np_value *np_arg_extreme(np_builder *b, np_value *x, int axis, bool largest, bool last);

#endif
