/* Matrix products, convolutions and pooling. Each kernel computes one block of the result, whose
 * rows (matrix rows, or pixels) lie anywhere and whose columns (or channels) are contiguous. */
#ifndef NK_CONTRACTION_H
#define NK_CONTRACTION_H

#include "kernels/opcodes.h"
#include "kernels/winograd.h"

#include <stdbool.h>
#include <stdint.h>

/* The rows of a register tile. A block runs best on a multiple of it. */
#define NK_TILE_ROWS 6

/* Offsets in elements. The partner of a row is in the result, and that of a tap in the weights. */
typedef struct nk_pair {
    int64_t source, partner;
} nk_pair;

/* With s = row.source + tap.source, each column c takes in the taps in order, starting from +0. */
typedef enum nk_block_kind {
    NK_BLOCK_PRODUCT,   /* an FMA of source[s + k * source_step] and the weight, for each k */
    NK_BLOCK_DEPTHWISE, /* an FMA of source[s + c] and the weight */
    NK_BLOCK_AVERAGE,   /* the sum of source[s + c], divided by `divisor` */
    NK_BLOCK_MAX,       /* the greatest source[s + c]; without taps, the type's lowest value */
    NK_BLOCK_ARGMAX,    /* as i64, `position` + s + c of the first greatest; without taps, -1 */
    NK_BLOCK_KIND_COUNT
} nk_block_kind;

/* The columns of the weights come in panels of `panel_columns`. The weight of column c is at
 * c / panel_columns * panel_step + c % panel_columns + tap.partner + k * weight_step.
 * Weights are read in whole vectors of `lanes`. Nothing else is touched past its end. */
typedef struct nk_block {
    const void *source;
    const void *weights;
    const void *bias; /* one per column, added last; or NULL */
    void *result;
    const nk_pair *rows, *taps;
    int64_t row_count, tap_count, columns;
    int64_t weight_step, panel_step;

    /* Of a product. One that accumulates starts from what the result holds. */
    int64_t depth, source_step;
    bool accumulates;

    /* A product may fetch what it will need next into the second cache: from this address on,
     * `ahead_step` bytes for each k of each register tile. It is never read, so any will do. */
    uintptr_t ahead;
    int64_t ahead_step;

    double divisor;
    int64_t position;
} nk_block;

typedef void (*nk_block_kernel)(const nk_block *block);

/* Integers wrap. Averages exist for floats, and MAX and ARGMAX for all lanes but i32. */
typedef struct nk_contraction {
    int lanes, panel_columns;
    nk_block_kernel kernels[NK_BLOCK_KIND_COUNT][NK_LANE_COUNT];
    /* f32 products of one tap that never accumulate, for up to NK_TILE_ROWS rows and weights that
     * are not packed. Nothing is touched past its end. A streaming one needs panel_step =
     * panel_columns, and in a turned one the weight of column c is at c * panel_step /
     * panel_columns + k. */
    nk_block_kernel streaming_product, turned_product;

    const nk_winograd *winograd; /* for sides of 2 and of 4 */

    /* The same on vectors of half the lanes, where every CPU that runs these has them; or NULL. */
    const struct nk_contraction *narrower;
} nk_contraction;

#endif
