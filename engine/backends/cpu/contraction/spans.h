/* One axis of a result, cut into spans of outputs that all have the same taps. No kernel then needs
 * padding or a test for the border, and none multiplies by the zeros of a transposed stride. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_SPANS_H
#define NP_BACKENDS_CPU_CONTRACTION_SPANS_H

#include "backends/cpu/primitives.h"
#include "ir/window.h"
#include "kernels/contraction.h"

/* Offsets and steps count elements, except that the partner of a tap counts taps. */
typedef struct np_span {
    int64_t outputs, taps;
    nk_pair first;       /* the first tap of the first output, and that output */
    int64_t first_tap;   /* its place among the weights */
    int64_t padded_taps; /* with those on the padding */
} np_span;

typedef struct np_span_axis {
    const np_span *spans;
    int64_t span_count;
    nk_pair output_step, tap_step;
} np_span_axis;

/* An axis without a window, such as the batch or the rows of a matrix. */
np_span_axis np_plain_axis(np_sink *sink, int64_t count, nk_pair step);

/* The batch and the spatial axes of a stage whose first operand is under this window. */
void np_window_axes(np_sink *sink, const np_stage *stage, const np_window *window, bool transposed,
                    np_span_axis *axes);

/* A window has at most this many combinations of one span from each axis. */
#define NP_MAX_REGIONS (INT64_C(1) << 22)
void np_check_regions(np_sink *sink, int64_t count);

#endif
