/* The table of integer kernels, and those that prepare the factors or correct the result. */
#include "kernels/isa/integer_parts.h"

#define ONES 0x01010101

static void add_outer_product(const nk_integer_block *given, const int32_t *row_factors,
                              const int32_t *column_factors)
{
    const nk_integer_block block = *given; /* a copy, which no store can be taken to change */
    for (int64_t row = 0; row < block.source.count; row++) {
        nk_i32 factor = nk_i32_splat(row_factors[row]);
        int32_t *sums = block.result + row * block.result_step;
        for (int64_t column = 0; column < block.columns; column += NK_LANES) {
            int64_t left = block.columns - column;
            nk_i32 term = nk_i32_mul(factor, nk_load_sums(column_factors + column, left));
            nk_store_sums(sums + column, nk_i32_add(nk_load_sums(sums + column, left), term), left);
        }
    }
}

static void sum_rows(nk_byte_rows rows, int32_t *sums)
{
    for (int64_t row = 0; row < rows.count; row++) {
        nk_i32 sum = nk_i32_zero();
        for (int64_t at = 0; at < 4 * rows.quads; at += NK_VECTOR_BYTES) {
            nk_i32 quads = nk_load_bytes(rows.first + row * rows.step + at, 4 * rows.quads - at);
            sum = nk_quads_dot(sum, quads, nk_i32_splat(ONES));
        }
        int32_t lanes[NK_LANES];
        nk_i32_store(lanes, sum);
        uint32_t total = 0;
        for (int lane = 0; lane < NK_LANES; lane++) {
            total += (uint32_t)lanes[lane];
        }
        sums[row] = (int32_t)total;
    }
}

static void flip(uint8_t *bytes, int64_t count)
{
    int64_t at = 0;
    for (; at + NK_VECTOR_BYTES <= count; at += NK_VECTOR_BYTES) {
        nk_i32 top_bits = nk_i32_shift_left(nk_i32_splat(ONES), 7);
        nk_quads_store(bytes + at, nk_i32_xor(nk_quads_load(bytes + at), top_bits));
    }
    for (; at < count; at++) {
        bytes[at] ^= 0x80;
    }
}

static void interleave(int8_t *panel, const uint8_t *lines, int64_t step, int64_t quads)
{
    for (int64_t quad = 0; quad < quads; quad++) {
        for (int column = 0; column < NK_QUAD_COLUMNS; column += NK_LANES) {
            const uint8_t *from = lines + 4 * quad * step + column;
            nk_i32 packed = nk_i32_load_u8(from);
#pragma GCC unroll 3
            for (int k = 1; k < 4; k++) {
                packed =
                    nk_i32_or(packed, nk_i32_shift_left(nk_i32_load_u8(from + k * step), 8 * k));
            }
            nk_quads_store(panel + quad * NK_LINE_BYTES + 4 * column, packed);
        }
    }
}

static bool survey(const int8_t *panel, int64_t quads, int32_t *sums)
{
    nk_i32 greatest = nk_i32_zero();
    for (int column = 0; column < NK_QUAD_COLUMNS; column += NK_LANES) {
        nk_i32 sum = nk_i32_zero();
        for (int64_t quad = 0; quad < quads; quad++) {
            nk_i32 weights = nk_quads_load(panel + quad * NK_LINE_BYTES + 4 * column);
            nk_i32 low = nk_quads_dot(nk_i32_zero(), nk_i32_splat(0x00000101), weights);
            nk_i32 high = nk_quads_dot(nk_i32_zero(), nk_i32_splat(0x01010000), weights);
            greatest = nk_i32_max(greatest, nk_i32_max(nk_i32_abs(low), nk_i32_abs(high)));
            sum = nk_i32_add(sum, nk_i32_add(low, high));
        }
        nk_i32_store(sums + column, sum);
    }
    return !nk_mask_any(nk_i32_gt(greatest, nk_i32_splat(128)));
}

const nk_integer NK_PER_ISA(nk_integer) = {
    .panel_columns = NK_QUAD_COLUMNS,
#ifdef NK_WITH_DOT_PRODUCTS
    .cycles = 0.16 / NK_LANES,
#else
    .cycles = (NK_LANES == 1 ? 1.0 : 0.33) / NK_LANES,
#endif
    .product = NK_PER_ISA(nk_integer_product),
#if NK_DOT_SATURATES
    .saturation = &NK_PER_ISA(nk_saturation),
#endif
    .add_outer_product = add_outer_product,
    .sum_rows = sum_rows,
    .flip = flip,
    .interleave = interleave,
    .survey = survey,
};
