/* The running sum primitive. */
#ifndef NP_IR_SCAN_H
#define NP_IR_SCAN_H

#include "ir/builder.h"

#define NP_SCAN_BLOCK 1024

/* The operand and the result are [outer, length, inner], of one type: f32, f64, i32 or i64.
 * Floats add up in f64, one after another, within blocks of NP_SCAN_BLOCK. Each block starts from
 * the running sum, made in the same way, of the totals of the blocks before it. */
typedef struct np_scan_details {
    int32_t exclusive; /* leaves each element out of its own sum */
    int32_t reverse;
} np_scan_details;

/* The result has x's type, or i64 for bool. */
np_value *np_scan(np_builder *b, np_value *x, int axis, np_scan_details details);

#endif
