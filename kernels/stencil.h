#ifndef NK_STENCIL_H
#define NK_STENCIL_H

#include <stdint.h>

/* How a pass combines its taps t[0] to t[n - 1] with the weights w. The middle one is m = n / 2. */
typedef enum nk_pass {
    NK_PASS_WEIGHTED, /* w[0] t[0], then one FMA per tap */
    NK_PASS_EVEN,     /* w[m] t[m], then FMAs of w[m + k] and t[m + k] + t[m - k], from k = 1 */
    NK_PASS_ODD,      /* the same with t[m + k] - t[m - k], and without the middle */
    NK_PASS_MIN,
    NK_PASS_MAX,
    NK_PASS_COUNT
} nk_pass;

/* Element i of `out` combines element i of each of the `count` taps. */
typedef void (*nk_pass_kernel)(void *out, const void *const *taps, const void *weights, int count,
                               int64_t width);

typedef struct nk_stencil {
    nk_pass_kernel f32[NK_PASS_COUNT];
    nk_pass_kernel f64[NK_PASS_COUNT];

    /* Four even f32 passes that share their loads: row j of `out` begins at tap j. */
    void (*four_even)(float *out, int64_t out_pitch, const void *const *taps, const float *weights,
                      int count, int64_t width);

    /* An even f32 pass along a line, whose taps are `step` elements apart around `middle`. It may
     * read NK_LINE_SLACK elements past the outermost ones. Returns how many elements it made, from
     * the first, which is none unless it has a kernel for this window. */
    int64_t (*even_along)(float *out, const float *middle, const float *weights, int count,
                          int64_t step, int64_t width);
} nk_stencil;

enum { NK_LINE_SLACK = 3 };

#endif
