/* The Fourier transform primitive. */
#ifndef NP_IR_FFT_H
#define NP_IR_FFT_H

#include "ir/builder.h"

#define NP_FFT_LONGEST 8192

/* The operand is [outer, samples, inner, 1 or 2] and the result [outer, bins, inner, 2], of one
 * type: f32 or f64. The samples are cut or filled with zeros to `length`, and the result holds the
 * first bins. The length is at most NP_FFT_LONGEST, and suits kernels/fft.h. */
typedef struct np_fft_details {
    int64_t length;
    int64_t inverse; /* turns the other way, but does not divide by the length */
} np_fft_details;

/* The same along any axis but the last, for any length from 1 up, in O(n log n). */
np_value *np_fft(np_builder *b, np_value *x, int axis, np_fft_details details, int64_t bins);

/* The real signal, with a last axis of 1, from the first half of its spectrum. It does not divide
 * by the length. */
np_value *np_real_inverse(np_builder *b, np_value *x, int axis, int64_t length);

#endif
