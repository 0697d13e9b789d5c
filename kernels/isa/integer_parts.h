/* What the sources of the integer kernels share. */
#ifndef NK_ISA_INTEGER_PARTS_H
#define NK_ISA_INTEGER_PARTS_H

#include "kernels/integer.h"
#include "kernels/kernels.h"
#include "kernels/simd/vector.h"

enum {
    NK_QUAD_VECTORS = NK_REGISTERS >= 32 ? 4 : 2, /* across a panel */
    NK_QUAD_COLUMNS = NK_QUAD_VECTORS * NK_LANES,
    NK_VECTOR_BYTES = 4 * NK_LANES,
    NK_LINE_BYTES = 4 * NK_QUAD_COLUMNS /* one quad of each column of a panel */
};

void NK_PER_ISA(nk_integer_product)(const nk_integer_block *block);
/* Adds the product with one panel to `start`, whose rows are whole panels, `step` apart. */
void NK_PER_ISA(nk_integer_panel)(const nk_integer_block *block, int64_t column,
                                  const int32_t *start, int64_t step);

extern const nk_saturation NK_PER_ISA(nk_saturation);

/* A tile's loops must unroll, or its sums would stay in memory. */
#define NK_UNROLLED _Pragma("GCC unroll 16")

/* Zeros stand in for what lies past `count` bytes. */
NK_INLINE nk_i32 nk_load_bytes(const uint8_t *from, int64_t count)
{
    if (count >= NK_VECTOR_BYTES) {
        return nk_quads_load(from);
    }
    uint8_t staged[NK_VECTOR_BYTES] = {0};
    memcpy(staged, from, (size_t)count);
    return nk_quads_load(staged);
}

/* What the sums of a vector of columns start from. */
NK_INLINE nk_i32 nk_zero_terms(const nk_integer_block *block, int64_t column)
{
    nk_i32 sums = nk_i32_load(block->column_sums + column);
    return nk_i32_neg(nk_i32_mul(sums, nk_i32_splat(block->zero - NK_DOT_OFFSET)));
}

NK_INLINE nk_i32 nk_load_sums(const int32_t *from, int64_t count)
{
    return count >= NK_LANES ? nk_i32_load(from) : nk_i32_load_part(from, (int)count);
}

NK_INLINE void nk_store_sums(int32_t *to, nk_i32 sums, int64_t count)
{
    if (count >= NK_LANES) {
        nk_i32_store(to, sums);
    } else {
        nk_i32_store_part(to, sums, (int)count);
    }
}

#endif
