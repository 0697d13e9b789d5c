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
void NK_PER_ISA(nk_integer_wide_product)(const nk_integer_block *block);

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
