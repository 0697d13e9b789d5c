/* The pooling primitive. */
#ifndef NP_IR_POOL_H
#define NP_IR_POOL_H

#include "ir/window.h"

typedef enum np_pooling {
    NP_POOL_AVERAGE,        /* sums the taps in row-major order, and divides by their number */
    NP_POOL_PADDED_AVERAGE, /* the same, but taps on the padding count too */
    NP_POOL_MAX,            /* passes NaN on, and orders -0 below +0 */
    NP_POOL_ARGMAX          /* the row-major position in x of the first maximum, as i64 */
} np_pooling;

/* The operand is [N, spatial..., C], of f32 or f64, or of i64 for a maximum. A window that lies
 * wholly on the padding has the type's lowest value as its maximum, at position -1. */
typedef struct np_pool_details {
    np_window window;
    int64_t pooling;
} np_pool_details;

/* A maximum has x's type. An average of integers is f32. `overhang` is as in np_window_result(). */
np_value *np_pool_windows(np_builder *b, np_pooling pooling, np_value *x, const np_window *window,
                          bool overhang);

#endif
