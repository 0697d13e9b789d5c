/* Recursive filters, in f64: serial in time, with channels in the lanes. */
#ifndef NK_FILTER_H
#define NK_FILTER_H

#include <stdbool.h>
#include <stdint.h>

enum { NK_FILTER_WIDTH = 8, NK_FILTER_TERMS = 5, NK_FILTER_MEMORY = 4 };

/* The second-order designs of Robert Bristow-Johnson's Audio EQ Cookbook. */
#define NK_FILTER_DESIGNS "lowpass|highpass|bandpass|notch|allpass|peak|lowshelf|highshelf"

typedef enum nk_filter_kind {
    /* The controls are cycles per frame, q, and the gain in decibels. */
    NK_LOWPASS,
    NK_HIGHPASS,
    NK_BANDPASS,
    NK_NOTCH,
    NK_ALLPASS,
    NK_PEAK,
    NK_LOWSHELF,
    NK_HIGHSHELF,

    NK_SECTION,  /* b0, b1, b2, a0, a1 and a2 */
    NK_ENVELOPE, /* the time constants of rising and of falling, in frames */
    NK_SMOOTH    /* one time constant */
} nk_filter_kind;

/* Up to NK_FILTER_WIDTH channels, side by side. */
typedef struct nk_filter {
    nk_filter_kind kind;
    int width; /* 1, 2, 4 or 8 */
    bool wide; /* samples are f64, not f32 */
    double terms[NK_FILTER_TERMS][NK_FILTER_WIDTH];
    double memory[NK_FILTER_MEMORY][NK_FILTER_WIDTH]; /* the last two outputs, then inputs */
} nk_filter;

/* Sets the terms of the lanes from `first` up to `end`. Controls are clamped to what keeps a design
 * stable, with NaN as the lowest, or as 0 for a gain. */
void nk_filter_design(nk_filter *filter, const double *controls, int first, int end);

/* Ends tails that have died away, before they become denormal and slow. */
void nk_filter_settle(nk_filter *filter);

/* Samples below this count as silence. */
#define NK_SILENCE_F32 1e-30
#define NK_SILENCE_F64 1e-290

#endif
