#include "kernels/stencil.h"
#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"

enum { UNROLL = NK_LANES > 1 ? 8 : 4 };

NK_INLINE nk_f32 load(const void *tap, int64_t at, int lanes)
{
    return nk_load_lanes((const float *)tap + at, lanes);
}

typedef struct tap_pair {
    const float *mirror, *tap;
} tap_pair;

NK_INLINE tap_pair pair_at(const void *const *taps, int mirror, int tap, int64_t at)
{
    return (tap_pair){(const float *)taps[mirror] + at, (const float *)taps[tap] + at};
}

NK_INLINE nk_f32 term(nk_pass pass, tap_pair pair, int at, int lanes)
{
    nk_f32 tap = nk_load_lanes(pair.tap + at, lanes);
    if (pass != NK_PASS_EVEN && pass != NK_PASS_ODD) {
        return tap;
    }
    nk_f32 mirror = nk_load_lanes(pair.mirror + at, lanes);
    return pass == NK_PASS_EVEN ? nk_f32_add(tap, mirror) : nk_f32_sub(tap, mirror);
}

NK_INLINE void pass_block(nk_pass pass, float *out, const void *const *taps, const float *weights,
                          int count, int64_t at, int vectors, int lanes)
{
    int middle = count / 2;
    int k = pass == NK_PASS_EVEN ? middle : pass == NK_PASS_ODD ? middle + 1 : 0;
    bool mirrors = pass == NK_PASS_EVEN || pass == NK_PASS_ODD;
    tap_pair pair = pair_at(taps, mirrors ? 2 * middle - k : k, k, at);
    nk_f32 sums[UNROLL];
#pragma GCC unroll 8
    for (int v = 0; v < vectors; v++) {
        sums[v] = term(pass == NK_PASS_ODD ? pass : NK_PASS_WEIGHTED, pair, v * NK_LANES, lanes);
        sums[v] = pass < NK_PASS_MIN ? nk_f32_mul(sums[v], nk_f32_splat(weights[k])) : sums[v];
    }
    /* GCC would otherwise take the inner loop's count for this one. */
#pragma GCC unroll 1
    for (k++; k < count; k++) {
        nk_f32 weight = nk_f32_splat(pass < NK_PASS_MIN ? weights[k] : 0);
        pair = pair_at(taps, mirrors ? 2 * middle - k : k, k, at);
#pragma GCC unroll 8
        for (int v = 0; v < vectors; v++) {
            nk_f32 next = term(pass, pair, v * NK_LANES, lanes);
            sums[v] = pass == NK_PASS_MIN   ? nk_f32_min(sums[v], next)
                      : pass == NK_PASS_MAX ? nk_f32_max(sums[v], next)
                                            : nk_f32_fma(weight, next, sums[v]);
        }
    }
#pragma GCC unroll 8
    for (int v = 0; v < vectors; v++) {
        nk_store_lanes(out + at + v * NK_LANES, sums[v], lanes);
    }
}

NK_INLINE void pass_f32(nk_pass pass, float *out, const void *const *taps, const float *weights,
                        int count, int64_t width)
{
    int64_t at = 0;
    for (; at + UNROLL * NK_LANES <= width; at += UNROLL * NK_LANES) {
        pass_block(pass, out, taps, weights, count, at, UNROLL, NK_LANES);
    }
    for (; at + NK_LANES <= width; at += NK_LANES) {
        pass_block(pass, out, taps, weights, count, at, 1, NK_LANES);
    }
    if (at < width) {
        pass_block(pass, out, taps, weights, count, at, 1, (int)(width - at));
    }
}

static void pass_f64(nk_pass pass, double *out, const void *const *untyped, const double *weights,
                     int count, int64_t width)
{
    const double *const *taps = (const double *const *)untyped;
    bool mirrors = pass == NK_PASS_EVEN || pass == NK_PASS_ODD;
    int middle = count / 2;
    int first = mirrors ? middle + (pass == NK_PASS_ODD) : 0;
    for (int64_t at = 0; at < width; at++) {
        double sum = 0;
        for (int k = first; k < count; k++) {
            double next = taps[k][at];
            if (pass >= NK_PASS_MIN) {
                sum = k ? nk_extreme(sum, next, pass == NK_PASS_MAX) : next;
                continue;
            }
            if (mirrors && k > middle) {
                double mirror = taps[2 * middle - k][at];
                next += pass == NK_PASS_EVEN ? mirror : -mirror;
            }
            sum = k == first ? weights[k] * next : fma(weights[k], next, sum);
        }
        out[at] = sum;
    }
}

#define PASSES(X, type) X(type, WEIGHTED) X(type, EVEN) X(type, ODD) X(type, MIN) X(type, MAX)
#define DEFINE_PASS(type, pass)                                                                   \
    static void type##_##pass(void *out, const void *const *taps, const void *weights, int count, \
                              int64_t width)                                                      \
    {                                                                                             \
        pass_##type(NK_PASS_##pass, out, taps, weights, count, width);                            \
    }
PASSES(DEFINE_PASS, f32)
PASSES(DEFINE_PASS, f64)

#define COMMON_RADII(X, with) \
    X(1, with)                \
    X(2, with) X(3, with) X(4, with) X(5, with) X(6, with) X(7, with) X(8, with) X(9, with)

/* Two windows of four rows slide apart from the middle, so each step loads two rows for four. */
NK_INLINE void four_even_block(float *out, int64_t pitch, const void *const *taps,
                               const float *weights, int radius, int64_t at, int lanes)
{
    nk_f32 above[4];
    nk_f32 below[4];
    nk_f32 sums[4];
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++) {
        above[j] = below[j] = load(taps[radius + j], at, lanes);
        sums[j] = nk_f32_mul(above[j], nk_f32_splat(weights[radius]));
    }
#pragma GCC unroll 9
    for (int k = 1; k <= radius; k++) {
#pragma GCC unroll 3
        for (int j = 0; j < 3; j++) {
            above[3 - j] = above[2 - j];
            below[j] = below[j + 1];
        }
        above[0] = load(taps[radius - k], at, lanes);
        below[3] = load(taps[radius + 3 + k], at, lanes);
        nk_f32 weight = nk_f32_splat(weights[radius + k]);
#pragma GCC unroll 4
        for (int j = 0; j < 4; j++) {
            sums[j] = nk_f32_fma(weight, nk_f32_add(below[j], above[j]), sums[j]);
        }
    }
#pragma GCC unroll 4
    for (int j = 0; j < 4; j++) {
        nk_store_lanes(out + j * pitch + at, sums[j], lanes);
    }
}

NK_INLINE void four_even_vectors(float *out, int64_t pitch, const void *const *taps,
                                 const float *weights, int radius, int64_t width)
{
    for (int64_t at = 0; at < width; at += NK_LANES) {
        four_even_block(out, pitch, taps, weights, radius, at, NK_LANES);
    }
}

static void four_even(float *out, int64_t pitch, const void *const *taps, const float *weights,
                      int count, int64_t width)
{
    int64_t whole = width - width % NK_LANES;
    /* A constant radius lets the windows slide by renaming registers. */
    switch (NK_LANES > 1 ? count / 2 : 0) {
#define FIXED_RADIUS(radius, unused)                                 \
    case radius:                                                     \
        four_even_vectors(out, pitch, taps, weights, radius, whole); \
        break;
        COMMON_RADII(FIXED_RADIUS, 0)
    default:
        four_even_vectors(out, pitch, taps, weights, count / 2, whole);
    }
    for (int j = 0; j < 4 && whole < width; j++) {
        pass_block(NK_PASS_EVEN, out + j * pitch, taps + j, weights, count, whole, 1,
                   (int)(width - whole));
    }
}

NK_INLINE int64_t even_along_fixed(float *restrict out, const float *middle, const float *weights,
                                   int radius, int step, int64_t width)
{
    int64_t at = 0;
#pragma GCC unroll 1
    for (; at + NK_LANES <= width; at += NK_LANES) {
        nk_f32 sum = nk_f32_mul(nk_f32_load_near(middle + at, 0), nk_f32_splat(weights[radius]));
#pragma GCC unroll 9
        for (int k = 1; k <= radius; k++) {
            nk_f32 pair = nk_f32_add(nk_f32_load_near(middle + at, k * step),
                                     nk_f32_load_near(middle + at, -k * step));
            sum = nk_f32_fma(nk_f32_splat(weights[radius + k]), pair, sum);
        }
        nk_f32_store(out + at, sum);
    }
    return at;
}

/* Grey, RGB and RGBA get constant offsets, which lets their taps share loads. */
static int64_t even_along(float *out, const float *middle, const float *weights, int count,
                          int64_t step, int64_t width)
{
    enum { STEPS = 8 };
    switch (NK_LANES > 1 && step < STEPS ? count / 2 * STEPS + step : 0) {
#define FIXED_WINDOW(radius, channels) \
    case radius *STEPS + channels:     \
        return even_along_fixed(out, middle, weights, radius, channels, width);
        COMMON_RADII(FIXED_WINDOW, 1)
        COMMON_RADII(FIXED_WINDOW, 3)
        COMMON_RADII(FIXED_WINDOW, 4)
    default:
        return 0;
    }
}

#define NAME_PASS(type, pass) [NK_PASS_##pass] = type##_##pass,
const nk_stencil NK_PER_ISA(nk_stencil) = {
    {PASSES(NAME_PASS, f32)}, {PASSES(NAME_PASS, f64)}, four_even, even_along};
