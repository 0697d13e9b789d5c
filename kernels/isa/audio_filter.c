/* The recursive filters, on C's own vectors, since simd/vector.h has no f64. */
#include "kernels/isa/audio_filter.h"
#include "kernels/filter.h"
#include "kernels/simd/vector.h"

enum { LANES = NK_LANES >= 8 ? 4 : 2, VECTORS = NK_FILTER_WIDTH / LANES };

typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));
typedef int64_t lane_bits __attribute__((vector_size(sizeof(lanes))));
typedef float narrow_lanes __attribute__((vector_size(LANES * sizeof(float))));

NK_INLINE lanes load(const void *x, int64_t at, int width, bool wide)
{
    const double *doubles = (const double *)x + (wide ? at : 0);
    const float *floats = (const float *)x + (wide ? 0 : at);
    if (width < LANES) {
        return wide ? (lanes){doubles[0], width > 1 ? doubles[1] : 0}
                    : __builtin_convertvector((narrow_lanes){floats[0], width > 1 ? floats[1] : 0},
                                              lanes);
    }
    lanes all;
    narrow_lanes narrow;
    if (wide) {
        memcpy(&all, doubles, sizeof all);
        return all;
    }
    memcpy(&narrow, floats, sizeof narrow);
    return __builtin_convertvector(narrow, lanes);
}

NK_INLINE void store(void *y, int64_t at, lanes all, int width, bool wide)
{
    const size_t count = width < LANES ? (size_t)width : LANES;
    if (wide) {
        memcpy((double *)y + at, &all, count * sizeof(double));
    } else {
        narrow_lanes narrow = __builtin_convertvector(all, narrow_lanes);
        memcpy((float *)y + at, &narrow, count * sizeof(float));
    }
}

/* Direct form I, whose memory holds only signals, and so stays right when the terms change. */
NK_INLINE lanes advance(nk_filter_kind kind, const lanes *t, lanes *m, lanes x)
{
    lanes y;
    if (kind == NK_SECTION) {
        y = (t[0] * x + t[1] * m[2] + t[2] * m[3] - t[4] * m[1]) - t[3] * m[0];
        m[3] = m[2];
        m[2] = x;
        m[1] = m[0];
    } else if (kind == NK_ENVELOPE) {
        x = (lanes)((lane_bits)x & INT64_MAX);
        const lane_bits rises = x > m[0];
        const lanes up = t[0] * m[0] + t[1] * x, down = t[2] * m[0] + t[3] * x;
        y = (lanes)(((lane_bits)up & rises) | ((lane_bits)down & ~rises));
    } else {
        y = t[0] * m[0] + t[1] * x;
    }
    return m[0] = y;
}

typedef struct stretch {
    const void *x;
    void *y;
    int64_t x_pitch, y_pitch, frames;
} stretch;

NK_INLINE void run_lanes(nk_filter *f, stretch s, nk_filter_kind kind, int width, bool wide)
{
    const int vectors = (width + LANES - 1) / LANES;
    lanes terms[VECTORS][NK_FILTER_TERMS], memory[VECTORS][NK_FILTER_MEMORY];
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++) {
#pragma GCC unroll 5
        for (int i = 0; i < NK_FILTER_TERMS; i++) {
            terms[v][i] = load(f->terms[i], LANES * v, width, true);
        }
#pragma GCC unroll 4
        for (int i = 0; i < NK_FILTER_MEMORY; i++) {
            memory[v][i] = load(f->memory[i], LANES * v, width, true);
        }
    }
    for (int64_t t = 0; t < s.frames; t++) {
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) {
            lanes y = advance(kind, terms[v], memory[v],
                              load(s.x, t * s.x_pitch + LANES * v, width, wide));
            store(s.y, t * s.y_pitch + LANES * v, y, width, wide);
        }
    }
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++) {
#pragma GCC unroll 4
        for (int i = 0; i < NK_FILTER_MEMORY; i++) {
            store(f->memory[i], LANES * v, memory[v][i], width, true);
        }
    }
}

NK_INLINE void run_width(nk_filter *f, stretch s, nk_filter_kind kind, bool wide)
{
    if (f->width == 1) {
        run_lanes(f, s, kind, 1, wide);
    } else if (f->width == 2) {
        run_lanes(f, s, kind, 2, wide);
    } else if (f->width == 4) {
        run_lanes(f, s, kind, 4, wide);
    } else {
        run_lanes(f, s, kind, NK_FILTER_WIDTH, wide);
    }
}

NK_INLINE void run_kind(nk_filter *f, stretch s, bool wide)
{
    if (f->kind <= NK_SECTION) {
        run_width(f, s, NK_SECTION, wide);
    } else if (f->kind == NK_ENVELOPE) {
        run_width(f, s, NK_ENVELOPE, wide);
    } else {
        run_width(f, s, NK_SMOOTH, wide);
    }
}

void NK_PER_ISA(nk_filter_run)(nk_filter *filter, const void *x, int64_t x_pitch, void *y,
                               int64_t y_pitch, int64_t frames)
{
    const stretch s = {x, y, x_pitch, y_pitch, frames};
    if (filter->wide) {
        run_kind(filter, s, true);
    } else {
        run_kind(filter, s, false);
    }
}
