#include "kernels/filter.h"

#include "kernels/scalar_maths.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef double pair __attribute__((vector_size(16)));
typedef int64_t pair_bits __attribute__((vector_size(16)));
typedef float narrow_pair __attribute__((vector_size(8)));

enum { PAIRS = NK_FILTER_WIDTH / 2 };

typedef struct section {
    double b0, b1, b2, a0, a1, a2;
} section;

static double within(double x, double least, double most)
{
    return x > most ? most : x > least ? x : least;
}

/* A shelf that acts on high frequencies is the other one with z negated. */
static section shelf(double cosine, double alpha, double level, double side)
{
    const double slope = 2 * sqrt(level) * alpha, c = side * cosine;
    const double above = level + 1, below = level - 1;
    return (section){level * (above - below * c + slope), 2 * side * level * (below - above * c),
                     level * (above - below * c - slope), above + below * c + slope,
                     -2 * side * (below + above * c),     above + below * c - slope};
}

static section cookbook(nk_filter_kind kind, const double *controls)
{
    /* Half the angle keeps 1 - cos and 1 + cos accurate near their zeros. */
    const double half = NK_PI * within(controls[0], 1e-7, 0.49999);
    const double s = nk_sin(half), c = nk_cos(half);
    const double cosine = (c - s) * (c + s), alpha = s * c / within(controls[1], 1e-3, 1e4);
    const double decibels = isnan(controls[2]) ? 0 : within(controls[2], -120, 120);
    const double level = kind >= NK_PEAK ? nk_exp2(decibels * (3.321928094887362 / 40)) : 1;
    const double a0 = 1 + alpha, a1 = -2 * cosine, a2 = 1 - alpha;
    switch (kind) {
    case NK_LOWPASS:
        return (section){s * s, 2 * s * s, s * s, a0, a1, a2};
    case NK_HIGHPASS:
        return (section){c * c, -2 * c * c, c * c, a0, a1, a2};
    case NK_BANDPASS:
        return (section){alpha, 0, -alpha, a0, a1, a2};
    case NK_NOTCH:
        return (section){1, a1, 1, a0, a1, a2};
    case NK_ALLPASS:
        return (section){a2, a1, a0, a0, a1, a2};
    case NK_PEAK:
        return (section){1 + alpha * level, a1, 1 - alpha * level,
                         1 + alpha / level, a1, 1 - alpha / level};
    default:
        return shelf(cosine, alpha, level, kind == NK_LOWSHELF ? 1 : -1);
    }
}

/* The share of the last output that one frame keeps. */
static double retention(double frames)
{
    return frames > 0.01 ? nk_exp(-1 / frames) : 0;
}

void nk_filter_design(nk_filter *filter, const double *controls, int first, int end)
{
    double terms[NK_FILTER_TERMS] = {0};
    if (filter->kind <= NK_SECTION) {
        const double *c = controls;
        section s = filter->kind == NK_SECTION ? (section){c[0], c[1], c[2], c[3], c[4], c[5]}
                                               : cookbook(filter->kind, controls);
        memcpy(terms, (double[]){s.b0 / s.a0, s.b1 / s.a0, s.b2 / s.a0, s.a1 / s.a0, s.a2 / s.a0},
               sizeof terms);
    } else {
        for (int i = 0; i < (filter->kind == NK_ENVELOPE ? 2 : 1); i++) {
            terms[2 * i] = retention(controls[i]);
            terms[2 * i + 1] = 1 - terms[2 * i];
        }
    }
    for (int i = 0; i < NK_FILTER_TERMS; i++) {
        for (int lane = first; lane < end; lane++) {
            filter->terms[i][lane] = terms[i];
        }
    }
}

INLINE pair load(const void *x, int64_t at, int width, bool wide)
{
    if (width == 1) {
        return (pair){wide ? ((const double *)x)[at] : ((const float *)x)[at], 0};
    }
    if (wide) {
        pair both;
        memcpy(&both, (const double *)x + at, sizeof both);
        return both;
    }
    narrow_pair both;
    memcpy(&both, (const float *)x + at, sizeof both);
    return __builtin_convertvector(both, pair);
}

INLINE void store(void *y, int64_t at, pair both, int width, bool wide)
{
    const size_t count = width == 1 ? 1 : 2;
    if (wide) {
        memcpy((double *)y + at, &both, count * sizeof(double));
    } else {
        narrow_pair narrow = __builtin_convertvector(both, narrow_pair);
        memcpy((float *)y + at, &narrow, count * sizeof(float));
    }
}

/* Direct form I, whose memory holds only signals, and so stays right when the terms change. */
INLINE pair advance(nk_filter_kind kind, const pair *t, pair *m, pair x)
{
    pair y;
    if (kind == NK_SECTION) {
        y = (t[0] * x + t[1] * m[2] + t[2] * m[3] - t[4] * m[1]) - t[3] * m[0];
        m[3] = m[2];
        m[2] = x;
        m[1] = m[0];
    } else if (kind == NK_ENVELOPE) {
        x = (pair)((pair_bits)x & INT64_MAX);
        const pair_bits rises = x > m[0];
        const pair up = t[0] * m[0] + t[1] * x, down = t[2] * m[0] + t[3] * x;
        y = (pair)(((pair_bits)up & rises) | ((pair_bits)down & ~rises));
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

INLINE void run_lanes(nk_filter *f, stretch s, nk_filter_kind kind, int width, bool wide)
{
    const int pairs = (width + 1) / 2;
    pair terms[PAIRS][NK_FILTER_TERMS], memory[PAIRS][NK_FILTER_MEMORY];
#pragma GCC unroll 4
    for (int p = 0; p < pairs; p++) {
#pragma GCC unroll 5
        for (int i = 0; i < NK_FILTER_TERMS; i++) {
            terms[p][i] = load(f->terms[i], 2 * p, width, true);
        }
#pragma GCC unroll 4
        for (int i = 0; i < NK_FILTER_MEMORY; i++) {
            memory[p][i] = load(f->memory[i], 2 * p, width, true);
        }
    }
    for (int64_t t = 0; t < s.frames; t++) {
#pragma GCC unroll 4
        for (int p = 0; p < pairs; p++) {
            pair y =
                advance(kind, terms[p], memory[p], load(s.x, t * s.x_pitch + 2 * p, width, wide));
            store(s.y, t * s.y_pitch + 2 * p, y, width, wide);
        }
    }
#pragma GCC unroll 4
    for (int p = 0; p < pairs; p++) {
#pragma GCC unroll 4
        for (int i = 0; i < NK_FILTER_MEMORY; i++) {
            store(f->memory[i], 2 * p, memory[p][i], width, true);
        }
    }
}

INLINE void run_width(nk_filter *f, stretch s, nk_filter_kind kind, bool wide)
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

INLINE void run_kind(nk_filter *f, stretch s, bool wide)
{
    if (f->kind <= NK_SECTION) {
        run_width(f, s, NK_SECTION, wide);
    } else if (f->kind == NK_ENVELOPE) {
        run_width(f, s, NK_ENVELOPE, wide);
    } else {
        run_width(f, s, NK_SMOOTH, wide);
    }
}

void nk_filter_run(nk_filter *filter, const void *x, int64_t x_pitch, void *y, int64_t y_pitch,
                   int64_t frames)
{
    const stretch s = {x, y, x_pitch, y_pitch, frames};
    if (filter->wide) {
        run_kind(filter, s, true);
    } else {
        run_kind(filter, s, false);
    }
}

void nk_filter_settle(nk_filter *filter)
{
    const double silence = filter->wide ? NK_SILENCE_F64 : NK_SILENCE_F32;
    for (int lane = 0; lane < filter->width; lane++) {
        if (fabs(filter->memory[0][lane]) < silence && fabs(filter->memory[1][lane]) < silence) {
            filter->memory[0][lane] = filter->memory[1][lane] = 0;
        }
    }
}
