/* What the planning of an integer product hands to its tasks. */
#ifndef NP_BACKENDS_CPU_INTEGER_PRODUCT_STATE_H
#define NP_BACKENDS_CPU_INTEGER_PRODUCT_STATE_H

#include "backends/cpu/integer/product.h"

/* A band is some rows of one group, and a block some columns of a band. A task is one or more
 * blocks, and leaves its last band in the scratch for the next. */
typedef struct np_integer_state {
    np_integer_product product;
    const nk_integer *kernels;
    const np_epilogue *epilogue;
    np_panels panels;
    np_place x, x_zero, w_zero, result;
    int32_t w_shift; /* what packing added to the weights */
    bool x_zero_varies, has_w_zero, is_transient;

    int64_t band_rows, bands_per_group, block_columns, blocks_per_band;
    int64_t block_count, blocks_per_task;

    struct {
        size_t band, rows, second_form, excess, row_zeros, row_terms, column_zeros, tile;
    } scratch;
} np_integer_state;

/* The start of the band that the scratch holds. */
typedef struct np_integer_band {
    nk_byte_rows rows;
    int32_t zero;
    int64_t packed_column, w_zero, result; /* offsets in elements */
} np_integer_band;

void np_integer_product_run(const void *state, const np_task *task);

#endif
