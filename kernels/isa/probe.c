#include "kernels/probe.h"

#include "kernels/kernels.h"
#include "kernels/simd/vector.h"

/* Enough independent chains to hide the latency of two FMA units. */
enum { CHAINS = 12, STREAMS = 8 };

static float multiply(int64_t rounds, float factor)
{
    const nk_f32 by = nk_f32_splat(factor);
    nk_f32 sums[CHAINS];
#pragma GCC unroll 12
    for (int i = 0; i < CHAINS; i++) {
        sums[i] = nk_f32_splat((float)i);
    }
    for (int64_t round = 0; round < rounds; round++) {
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++) {
            sums[i] = nk_f32_fma(sums[i], by, by);
        }
    }
#pragma GCC unroll 12
    for (int i = 1; i < CHAINS; i++) {
        sums[0] = nk_f32_add(sums[0], sums[i]);
    }
    return nk_f32_first(sums[0]);
}

static float read_all(const float *from, int64_t count)
{
    nk_f32 sums[STREAMS];
#pragma GCC unroll 12
    for (int i = 0; i < STREAMS; i++) {
        sums[i] = nk_f32_zero();
    }
    for (const float *end = from + count; from < end; from += STREAMS * NK_LANES) {
#pragma GCC unroll 12
        for (int i = 0; i < STREAMS; i++) {
            sums[i] = nk_f32_add(sums[i], nk_f32_load(from + i * NK_LANES));
        }
    }
#pragma GCC unroll 12
    for (int i = 1; i < STREAMS; i++) {
        sums[0] = nk_f32_add(sums[0], sums[i]);
    }
    return nk_f32_first(sums[0]);
}

static void add(float *to, const float *from, int64_t count)
{
    for (int64_t block = 0; block < count; block += STREAMS * NK_LANES) {
#pragma GCC unroll 12
        for (int i = 0; i < STREAMS; i++) {
            const int64_t at = block + i * NK_LANES;
            nk_f32_store(to + at, nk_f32_add(nk_f32_load(to + at), nk_f32_load(from + at)));
        }
    }
}

const nk_probe NK_PER_ISA(nk_probe) = {2 * CHAINS * NK_LANES, multiply, read_all, add};
