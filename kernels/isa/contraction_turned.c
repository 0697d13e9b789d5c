/* The f32 product with weights that lie along k. It turns them in registers, a square at a time,
 * which beats packing them where they serve only a row or two. */
#include "kernels/isa/contraction_tiles.h"

/* One sum alone would wait for its own FMAs. */
enum { VECTORS = 2, COLUMNS = VECTORS * NK_LANES };

#define WHOLLY_UNROLLED _Pragma("GCC unroll 16")

/* Columns past the last repeat it. */
NK_INLINE nk_f32 take_square(nk_f32 sum, const float *source, int64_t source_step,
                             const float *weights, int64_t column_step, int64_t columns, int depth)
{
    nk_f32 square[NK_LANES];
    WHOLLY_UNROLLED
    for (int i = 0; i < NK_LANES; i++) {
        square[i] = nk_load_lanes(weights, depth);
        weights = nk_opaque(i + 1 < columns ? weights + column_step : weights);
    }
    nk_f32_transpose(square);
    WHOLLY_UNROLLED
    for (int k = 0; k < NK_LANES; k++) {
        if (k < depth) {
            sum = nk_f32_fma(nk_f32_splat(source[k * source_step]), square[k], sum);
        }
    }
    return sum;
}

NK_INLINE void some_columns(const nk_block *block, nk_pair row, int64_t column, int vectors,
                            int lanes)
{
    int64_t column_step = block->panel_step / NK_PANEL, step = block->source_step, k = 0;
    const float *source = (const float *)block->source + row.source;
    const float *weights = (const float *)block->weights + column * column_step;
    nk_f32 sums[VECTORS] = {nk_f32_zero(), nk_f32_zero()};
    for (; k + NK_LANES <= block->depth; k += NK_LANES) {
        NK_UNROLLED
        for (int v = 0; v < vectors; v++) {
            sums[v] =
                take_square(sums[v], source + k * step, step,
                            weights + v * NK_LANES * column_step + k, column_step, lanes, NK_LANES);
        }
    }
    NK_UNROLLED
    for (int v = 0; v < vectors; v++) {
        int64_t at = column + v * NK_LANES;
        if (k < block->depth) {
            sums[v] = take_square(sums[v], source + k * step, step,
                                  weights + v * NK_LANES * column_step + k, column_step, lanes,
                                  (int)(block->depth - k));
        }
        if (block->bias) {
            sums[v] = nk_f32_add(sums[v], nk_load_lanes((const float *)block->bias + at, lanes));
        }
        nk_store_lanes((float *)block->result + row.partner + at, sums[v], lanes);
    }
}

void NK_PER_ISA(nk_turned_product_f32)(const nk_block *block)
{
    for (int64_t column = 0; column < block->columns;) {
        int64_t left = block->columns - column;
        int count = left >= COLUMNS ? COLUMNS : left >= NK_LANES ? NK_LANES : (int)left;
        for (const nk_pair *row = block->rows; row < block->rows + block->row_count; row++) {
            if (count == COLUMNS) {
                some_columns(block, *row, column, VECTORS, NK_LANES);
            } else {
                some_columns(block, *row, column, 1, count);
            }
        }
        column += count;
    }
}
