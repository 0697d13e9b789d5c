/* The sliding window of a convolution or a pool, over values that are [N, spatial..., C]. */
#ifndef NP_IR_WINDOW_H
#define NP_IR_WINDOW_H

#include "ir/builder.h"

#define NP_MAX_WINDOW_RANK 5

/* Bounds sizes, strides, dilations and padding, so that a product of two cannot overflow. */
#define NP_WINDOW_LIMIT (INT64_C(1) << 30)

/* Tap t of output o reads input o * stride + t * dilation - before, and is left out where there is
 * none. In a transposed convolution, input and output swap places in this, and `after` may be
 * negative. */
typedef struct np_window_axis {
    int64_t size, stride, dilation;
    np_dim before, after;
} np_window_axis;

typedef struct np_window {
    int64_t rank;
    np_window_axis axes[NP_MAX_WINDOW_RANK];
} np_window;

/* From the first tap to the last. */
static inline int64_t np_window_extent(const np_window_axis *axis)
{
    return (axis->size - 1) * axis->dilation + 1;
}

/* As a double, since the product may not fit an integer. */
static inline double np_window_taps(const np_window *window)
{
    double taps = 1;
    for (int axis = 0; axis < window->rank; axis++) {
        taps *= (double)window->axes[axis].size;
    }
    return taps;
}

/* The shape of the result. `overhang` keeps a last window that starts before the input's end but
 * runs past the padding. Fails where no window fits on an input that is not empty. */
np_shape np_window_result(np_builder *b, const np_value *x, const np_window *window, bool overhang,
                          np_dim channels);

#endif
