/* The design of the filters. kernels/isa/audio_filter.c runs them. */
#include "kernels/filter.h"

#include "kernels/scalar_maths.h"

#include <math.h>

typedef double pair __attribute__((vector_size(16)));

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

/* The sines of two angles up to a quarter turn, by Taylor's series. A sweep needs them on every
 * frame, so the terms are grouped to keep the chain short. */
static pair sines(pair x)
{
    const pair x2 = x * x, x4 = x2 * x2, x8 = x4 * x4;
    const pair low = (-1 / 6.0 + x2 * (1 / 120.0)) + x4 * (-1 / 5040.0 + x2 * (1 / 362880.0));
    const pair middle = (-1 / 39916800.0 + x2 * (1 / 6227020800.0)) +
                        x4 * (-1 / 1307674368000.0 + x2 * (1 / 355687428096000.0));
    const pair high = -1 / 121645100408832000.0 + x2 * (1 / 51090942171709440000.0);
    return x + x * x2 * (low + x8 * (middle + x8 * high));
}

static section cookbook(nk_filter_kind kind, const double *controls)
{
    /* Half the angle keeps 1 - cos and 1 + cos accurate near their zeros. */
    const double cycles = within(controls[0], 1e-7, 0.49999);
    const pair half = sines((pair){cycles, 0.5 - cycles} * NK_PI);
    const double s = half[0], c = half[1];
    const double cosine = (c - s) * (c + s), alpha = s * c * (1 / within(controls[1], 1e-3, 1e4));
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

static inline void set_terms(nk_filter *filter, section s, int first, int end)
{
    const double scale = 1 / s.a0;
    for (int lane = first; lane < end; lane++) {
        filter->terms[0][lane] = s.b0 * scale;
        filter->terms[1][lane] = s.b1 * scale;
        filter->terms[2][lane] = s.b2 * scale;
        filter->terms[3][lane] = s.a1 * scale;
        filter->terms[4][lane] = s.a2 * scale;
    }
}

void nk_filter_design(nk_filter *filter, const double *controls, int first, int end)
{
    if (filter->kind > NK_SECTION) {
        const double up = retention(controls[0]);
        const double down = filter->kind == NK_ENVELOPE ? retention(controls[1]) : up;
        set_terms(filter, (section){up, 1 - up, down, 1, 1 - down}, first, end);
    } else if (filter->kind == NK_SECTION) {
        const double *c = controls;
        set_terms(filter, (section){c[0], c[1], c[2], c[3], c[4], c[5]}, first, end);
    } else {
        set_terms(filter, cookbook(filter->kind, controls), first, end);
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
