/* Depthwise convolution of so few channels that one vector takes several pixels. */
#include "kernels/isa/contraction_tiles.h"

enum { VECTORS = 8 };

typedef struct packing {
    nk_i32 channel; /* of each lane */
    int64_t stride; /* the lanes that hold whole pixels */
} packing;

NK_INLINE void some_vectors(const nk_block *block, packing p, nk_pair at, int vectors, int lanes)
{
    nk_f32 sums[VECTORS];
    NK_UNROLLED
    for (int v = 0; v < vectors; v++) {
        sums[v] = nk_f32_zero();
    }
    for (const nk_pair *tap = block->taps; tap < block->taps + block->tap_count; tap++) {
        const float *source = (const float *)block->source + at.source + tap->source;
        nk_f32 weight =
            nk_f32_permute(nk_f32_load((const float *)block->weights + tap->partner), p.channel);
        NK_UNROLLED
        for (int v = 0; v < vectors; v++) {
            sums[v] = nk_f32_fma(nk_load_lanes(source + v * p.stride, lanes), weight, sums[v]);
        }
    }
    nk_f32 bias = nk_f32_splat(-0.0F);
    if (block->bias) {
        bias = nk_f32_permute(nk_f32_load_part(block->bias, (int)block->columns), p.channel);
    }
    NK_UNROLLED
    for (int v = 0; v < vectors; v++) {
        nk_store_lanes((float *)block->result + at.partner + v * p.stride,
                       nk_f32_add(sums[v], bias), lanes);
    }
}

/* Where a pixel is cut off at the end of one vector, the next vector has it whole. */
static void one_run(const nk_block *restrict block, packing p, nk_pair at, int64_t left)
{
    while (left > 0) {
        int64_t done = p.stride;
        if (left >= (VECTORS - 1) * p.stride + NK_LANES) {
            some_vectors(block, p, at, VECTORS, NK_LANES);
            done *= VECTORS;
        } else {
            some_vectors(block, p, at, 1, (int)(left < p.stride ? left : p.stride));
        }
        left -= done;
        at = (nk_pair){at.source + done, at.partner + done};
    }
}

void NK_PER_ISA(nk_depthwise_narrow)(const nk_block *block)
{
    int64_t channels = block->columns;
    int32_t channel_of[NK_LANES];
    for (int i = 0; i < NK_LANES; i++) {
        channel_of[i] = i % (int32_t)channels;
    }
    packing p = {nk_i32_load(channel_of), NK_LANES / channels * channels};
    for (int64_t first = 0, end = 1; first < block->row_count; first = end++) {
        while (end < block->row_count &&
               nk_moves_by(block->rows + end - 1, (nk_pair){channels, channels})) {
            end++;
        }
        one_run(block, p, block->rows[first], (end - first) * channels);
    }
}
