/* The f32 product with weights that lie along their columns. It reads a few whole lines of them at
 * a time and keeps the sums in the result, which beats packing them for only a few rows. */
#include "kernels/isa/contraction_tiles.h"

enum { LINES = 4 };

NK_INLINE void take_vector(float *sums, const nk_f32 *factors, const float *weights,
                           int64_t weight_step, int lines, int lanes)
{
    nk_f32 sum = nk_load_lanes(sums, lanes);
    NK_UNROLLED
    for (int k = 0; k < lines; k++) {
        sum = nk_f32_fma(factors[k], nk_load_lanes(weights + k * weight_step, lanes), sum);
    }
    nk_store_lanes(sums, sum, lanes);
}

NK_INLINE void take_lines(const nk_block *restrict block, int64_t first, int lines)
{
    const float *weights = (const float *)block->weights + first * block->weight_step;
    for (const nk_pair *row = block->rows; row < block->rows + block->row_count; row++) {
        float *sums = (float *)block->result + row->partner;
        nk_f32 factors[LINES];
        NK_UNROLLED
        for (int k = 0; k < lines; k++) {
            factors[k] = nk_f32_splat(
                ((const float *)block->source)[row->source + (first + k) * block->source_step]);
        }
        int64_t at = 0;
#pragma GCC unroll 2
        for (; at + NK_LANES <= block->columns; at += NK_LANES) {
            take_vector(sums + at, factors, weights + at, block->weight_step, lines, NK_LANES);
        }
        if (at < block->columns) {
            take_vector(sums + at, factors, weights + at, block->weight_step, lines,
                        (int)(block->columns - at));
        }
    }
}

void NK_PER_ISA(nk_streaming_product_f32)(const nk_block *restrict block)
{
    for (int64_t row = 0; row < block->row_count; row++) {
        memset((float *)block->result + block->rows[row].partner, 0,
               (size_t)block->columns * sizeof(float));
    }
    int64_t k = 0;
    for (; k + LINES <= block->depth; k += LINES) {
        take_lines(block, k, LINES);
    }
    for (; k < block->depth; k++) {
        take_lines(block, k, 1);
    }
    for (int64_t row = 0; block->bias && row < block->row_count; row++) {
        float *sums = (float *)block->result + block->rows[row].partner;
        for (int64_t at = 0; at < block->columns; at++) {
            sums[at] += ((const float *)block->bias)[at];
        }
    }
}
