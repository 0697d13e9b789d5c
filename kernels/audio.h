/* Filters along time. */
#ifndef NK_AUDIO_H
#define NK_AUDIO_H

#include "kernels/filter.h"

/* out[i] is one FMA chain over weights[k] * in[i - k * step], in ascending k. It begins at 0, or at
 * out[i] if it `continues`. */
typedef struct nk_fir_work {
    void *out;
    const void *in, *weights;
    int64_t count, step, width;
    bool continues;
} nk_fir_work;

/* The pitches count samples from one frame to the next. */
typedef void nk_filter_kernel(nk_filter *filter, const void *x, int64_t x_pitch, void *y,
                              int64_t y_pitch, int64_t frames);

enum { NK_DOT_LANES = 16 };

typedef struct nk_audio {
    nk_filter_kernel *filter;
    void (*fir_f32)(const nk_fir_work *work);
    void (*fir_f64)(const nk_fir_work *work);

    /* The count is a multiple of NK_DOT_LANES. Each of those lanes is an FMA chain. */
    float (*dot_f32)(const float *x, const float *y, int64_t count);
    double (*dot_f64)(const double *x, const double *y, int64_t count);
} nk_audio;

#endif
