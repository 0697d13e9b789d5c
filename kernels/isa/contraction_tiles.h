/* What the sources of the contraction kernels share. */
#ifndef NK_ISA_CONTRACTION_TILES_H
#define NK_ISA_CONTRACTION_TILES_H

#include "kernels/contraction.h"
#include "kernels/kernels.h"
#include "kernels/simd/vector.h"

enum { NK_PANEL_VECTORS = NK_REGISTERS >= 32 ? 4 : 2, NK_PANEL = NK_PANEL_VECTORS * NK_LANES };

/* A tile's loops must unroll, or its accumulators would stay in memory. */
#define NK_UNROLLED _Pragma("GCC unroll 8")

void NK_PER_ISA(nk_product_f32)(const nk_block *block);
void NK_PER_ISA(nk_depthwise_f32)(const nk_block *block);
void NK_PER_ISA(nk_average_f32)(const nk_block *block);
void NK_PER_ISA(nk_max_f32)(const nk_block *block);

NK_INLINE int64_t nk_weight_column(const nk_block *block, int64_t column)
{
    return column / NK_PANEL * block->panel_step + column % NK_PANEL;
}

/* Masked moves are slow on some processors, so whole vectors avoid them. */
NK_INLINE nk_f32 nk_load_lanes(const float *from, int lanes)
{
    return lanes == NK_LANES ? nk_f32_load(from) : nk_f32_load_part(from, lanes);
}

NK_INLINE void nk_store_lanes(float *to, nk_f32 value, int lanes)
{
    if (lanes == NK_LANES) {
        nk_f32_store(to, value);
    } else {
        nk_f32_store_part(to, value, lanes);
    }
}

#endif
