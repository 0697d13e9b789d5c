/* The reduction primitive. */
#ifndef NP_IR_REDUCE_H
#define NP_IR_REDUCE_H

#include "ir/builder.h"

/* SUM and PRODUCT combine in one fixed order, whatever the layout. Element i goes to lane i % 16.
 * Each lane is a balanced binary tree over i / 16, in which a missing right half drops out. Then
 * lane j takes in lane j + 8, then j + 4, j + 2 and j + 1. The sum of nothing is +0. More than
 * NP_REDUCE_LENGTH elements are reduced in blocks of that many, and then the blocks' results.
 * MIN and MAX pass NaN on and order -0 below +0. Over nothing they give the type's far end. */
typedef enum np_reduction {
    NP_REDUCE_SUM,
    NP_REDUCE_PRODUCT,
    NP_REDUCE_MIN,
    NP_REDUCE_MAX
} np_reduction;

#define NP_REDUCE_LENGTH 4096

/* The operand is [outer, length, inner] and the result [outer, 1, inner], of one type: f32, f64,
 * i32 or i64. No size is 0, and `length` is at most NP_REDUCE_LENGTH. */
typedef struct np_reduce_details {
    int64_t reduction;
} np_reduce_details;

/* Reduces the axes whose bits are set in `axes`. The result has x's type, except that sums and
 * products of bool and integers are i64. f16 is reduced in f32 and rounded once. */
np_value *np_reduce(np_builder *b, np_reduction reduction, np_value *x, unsigned axes,
                    bool keep_axes);

/* The sum divided by the count. Integers give f32. */
np_value *np_mean(np_builder *b, np_value *x, unsigned axes, bool keep_axes);

#endif
