/* The first factor of an integer product, as rows of u8 in whole quads. The row of a pixel holds
 * all that its window covers, with the zero point for the padding. */
#ifndef NP_BACKENDS_CPU_INTEGER_ROWS_H
#define NP_BACKENDS_CPU_INTEGER_ROWS_H

#include "backends/cpu/contraction/weights.h"
#include "ir/window.h"
#include "kernels/integer.h"

typedef struct np_integer_rows {
    bool is_signed;
    int64_t depth;    /* of a row */
    int64_t channels; /* of one tap */

    /* Where each row starts. Under a window of rank 1 or more, where each image does. */
    np_stack starts;
    np_window window;
    np_extent inputs[NP_MAX_WINDOW_RANK];
    int64_t outputs[NP_MAX_WINDOW_RANK];

    np_stack zeros; /* where each row's zero point is */
} np_integer_rows;

/* Some rows of one group. */
typedef struct np_row_request {
    const uint8_t *source;
    const int32_t *zeros;
    int64_t first, count;
} np_row_request;

/* The bytes of scratch that each row needs; 0 if the kernels read the rows where they are. */
int64_t np_integer_rows_pitch(const np_integer_rows *rows);

/* Signed bytes come out 128 higher. */
nk_byte_rows np_integer_rows_get(const np_integer_rows *rows, const nk_integer *kernels,
                                 const np_row_request *request, uint8_t *scratch);

#endif
