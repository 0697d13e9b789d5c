/* What the sources of the contraction kernels share. */
#ifndef NK_ISA_CONTRACTION_TILES_H
#define NK_ISA_CONTRACTION_TILES_H

#include "kernels/contraction.h"
#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"

enum { NK_PANEL_VECTORS = NK_REGISTERS >= 32 ? 4 : 2, NK_PANEL = NK_PANEL_VECTORS * NK_LANES };

/* A tile's loops must unroll, or its accumulators would stay in memory. */
#define NK_UNROLLED _Pragma("GCC unroll 8")
#define NK_ROLLED _Pragma("GCC unroll 1")

void NK_PER_ISA(nk_product_f32)(const nk_block *block);
void NK_PER_ISA(nk_streaming_product_f32)(const nk_block *block);
void NK_PER_ISA(nk_turned_product_f32)(const nk_block *block);
void NK_PER_ISA(nk_depthwise_f32)(const nk_block *block);
void NK_PER_ISA(nk_average_f32)(const nk_block *block);
void NK_PER_ISA(nk_max_f32)(const nk_block *block);
void NK_PER_ISA(nk_depthwise_anywhere)(const nk_block *block);
void NK_PER_ISA(nk_depthwise_narrow)(const nk_block *block);
extern const nk_winograd NK_PER_ISA(nk_winograd)[2];

NK_INLINE int64_t nk_weight_column(const nk_block *block, int64_t column)
{
    return column / NK_PANEL * block->panel_step + column % NK_PANEL;
}

/* Whether the pair after this one lies that far from it. */
NK_INLINE bool nk_moves_by(const nk_pair *pair, nk_pair step)
{
    return pair[1].source - pair[0].source == step.source &&
           pair[1].partner - pair[0].partner == step.partner;
}

#endif
