/* The f32 product with weights that lie along k. It turns a small piece of them at a time, which
 * beats packing them all for only a few rows. */
#include "kernels/isa/contraction_tiles.h"

/* Columns may all share one set of the cache, so a piece is deep enough to use up their lines. */
enum { VECTORS = 4, COLUMNS = VECTORS * NK_LANES, DEPTH = 32 };

#define WHOLLY_UNROLLED _Pragma("GCC unroll 16")

typedef nk_f32 turned_piece[DEPTH][VECTORS];

NK_INLINE void turn_square(nk_f32 (*to)[VECTORS], int v, const float *weights, int64_t column_step,
                           int64_t columns, int depth)
{
    nk_f32 square[NK_LANES];
    nk_load_square(square, weights, column_step * (int64_t)sizeof(float), columns, depth);
    WHOLLY_UNROLLED
    for (int k = 0; k < NK_LANES; k++) {
        to[k][v] = square[k];
    }
}

static void turn_piece(turned_piece piece, const float *weights, int64_t column_step,
                       int64_t columns, int64_t depth)
{
    for (int v = 0; v < VECTORS && v * NK_LANES < columns; v++) {
        const float *first = weights + v * NK_LANES * column_step;
        int64_t left = columns - v * NK_LANES, k = 0;
        for (; left >= NK_LANES && k + NK_LANES <= depth; k += NK_LANES) {
            turn_square(piece + k, v, first + k, column_step, NK_LANES, NK_LANES);
        }
        for (; k < depth; k += NK_LANES) {
            turn_square(piece + k, v, first + k, column_step, left, nk_lanes_for(depth - k));
        }
    }
}

NK_INLINE void take_piece(nk_f32 *kept, turned_piece piece, const float *source, int64_t step,
                          int64_t depth)
{
    nk_f32 sums[VECTORS];
    memcpy(sums, kept, sizeof sums);
    for (int64_t k = 0; k < depth; k++) {
        nk_f32 factor = nk_f32_splat(source[k * step]);
        NK_UNROLLED
        for (int v = 0; v < VECTORS; v++) {
            sums[v] = nk_f32_fma(factor, piece[k][v], sums[v]);
        }
    }
    memcpy(kept, sums, sizeof sums);
}

static void some_columns(const nk_block *block, turned_piece piece, int64_t column, int64_t columns)
{
    int64_t column_step = block->panel_step / NK_PANEL;
    nk_f32 sums[NK_TILE_ROWS][VECTORS];
    memset(sums, 0, (size_t)block->row_count * sizeof *sums);
    for (int64_t k = 0; k < block->depth; k += DEPTH) {
        int64_t depth = block->depth - k < DEPTH ? block->depth - k : DEPTH;
        turn_piece(piece, (const float *)block->weights + column * column_step + k, column_step,
                   columns, depth);
        for (int64_t r = 0; r < block->row_count; r++) {
            const float *source = (const float *)block->source + block->rows[r].source;
            take_piece(sums[r], piece, source + k * block->source_step, block->source_step, depth);
        }
    }
    for (int64_t r = 0; r < block->row_count; r++) {
        float *result = (float *)block->result + block->rows[r].partner + column;
        memcpy(result, sums[r], (size_t)columns * sizeof(float));
        for (int64_t i = 0; block->bias && i < columns; i++) {
            result[i] += ((const float *)block->bias)[column + i];
        }
    }
}

void NK_PER_ISA(nk_turned_product_f32)(const nk_block *block)
{
    turned_piece piece;
    if (block->columns < COLUMNS) {
        memset(piece, 0, sizeof piece);
    }
    for (int64_t column = 0; column < block->columns; column += COLUMNS) {
        int64_t left = block->columns - column;
        some_columns(block, piece, column, left < COLUMNS ? left : COLUMNS);
    }
}
