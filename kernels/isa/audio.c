#include "kernels/isa/audio_filter.h"
#include "kernels/isa/lanes.h"

#include <math.h>

enum { UNROLL = 8 };

/* Only a single vector may have fewer than NK_LANES lanes. */
NK_INLINE void fir_block(const nk_fir_work *w, int64_t at, int vectors, int lanes)
{
    float *out = (float *)w->out + at;
    const float *in = (const float *)w->in + at;
    const float *weights = w->weights;
    const int64_t count = w->count, step = w->step;
    nk_f32 sums[UNROLL];
#pragma GCC unroll 8
    for (int v = 0; v < vectors; v++) {
        sums[v] = w->continues ? nk_load_lanes(out + v * NK_LANES, lanes) : nk_f32_zero();
    }
#pragma GCC unroll 1
    for (int64_t k = 0; k < count; k++) {
        const nk_f32 weight = nk_f32_splat(weights[k]);
#pragma GCC unroll 8
        for (int v = 0; v < vectors; v++) {
            nk_f32 tap = nk_load_lanes(in - k * step + v * NK_LANES, lanes);
            sums[v] = nk_f32_fma(tap, weight, sums[v]);
        }
    }
#pragma GCC unroll 8
    for (int v = 0; v < vectors; v++) {
        nk_store_lanes(out + v * NK_LANES, sums[v], lanes);
    }
}

static void fir_f32(const nk_fir_work *w)
{
    int64_t at = 0;
    for (; at + UNROLL * NK_LANES <= w->width; at += UNROLL * NK_LANES) {
        fir_block(w, at, UNROLL, NK_LANES);
    }
    for (; at + 3 * NK_LANES <= w->width; at += 3 * NK_LANES) {
        fir_block(w, at, 3, NK_LANES);
    }
    for (; at < w->width; at += NK_LANES) {
        fir_block(w, at, 1, nk_lanes_for(w->width - at));
    }
}

static void fir_f64(const nk_fir_work *w)
{
    double *out = w->out;
    if (!w->continues) {
        memset(out, 0, (size_t)w->width * sizeof *out);
    }
    for (int64_t k = 0; k < w->count; k++) {
        const double *in = (const double *)w->in - k * w->step;
        const double weight = ((const double *)w->weights)[k];
        for (int64_t i = 0; i < w->width; i++) {
            out[i] = fma(in[i], weight, out[i]);
        }
    }
}

static float dot_f32(const float *x, const float *y, int64_t count)
{
    enum { VECTORS = NK_DOT_LANES / NK_LANES };
    nk_f32 sums[VECTORS];
#pragma GCC unroll 16
    for (int v = 0; v < VECTORS; v++) {
        sums[v] = nk_f32_zero();
    }
    for (int64_t at = 0; at < count; at += NK_DOT_LANES) {
#pragma GCC unroll 16
        for (int v = 0; v < VECTORS; v++) {
            const int64_t i = at + v * NK_LANES;
            sums[v] = nk_f32_fma(nk_f32_load(x + i), nk_f32_load(y + i), sums[v]);
        }
    }
    typedef float quarter __attribute__((vector_size(16)));
    quarter parts[4];
    memcpy(parts, sums, sizeof parts);
    const quarter sum = (parts[0] + parts[2]) + (parts[1] + parts[3]);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

static double dot_f64(const double *x, const double *y, int64_t count)
{
    double sums[NK_DOT_LANES] = {0};
    for (int64_t at = 0; at < count; at += NK_DOT_LANES) {
        for (int lane = 0; lane < NK_DOT_LANES; lane++) {
            sums[lane] = fma(x[at + lane], y[at + lane], sums[lane]);
        }
    }
    for (int half = NK_DOT_LANES / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; lane++) {
            sums[lane] += sums[lane + half];
        }
    }
    return sums[0];
}

const nk_audio NK_PER_ISA(nk_audio) = {NK_PER_ISA(nk_filter_run), fir_f32, fir_f64, dot_f32,
                                       dot_f64};
