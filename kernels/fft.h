/* The discrete Fourier transform, in f64 and in one portable form. */
#ifndef NK_FFT_H
#define NK_FFT_H

#include <stdint.h>

/* No prime factor of a length may be larger. */
#define NK_FFT_LARGEST_RADIX 61

/* The real and the imaginary part. */
typedef double nk_complex __attribute__((vector_size(16)));

/* roots[k] = exp(-2 pi i k / length), for k below the length. */
void nk_fft_roots(int64_t length, nk_complex *roots);

/* Each overwrites `data` and `spare`, which hold `length` numbers, and returns the one that has the
 * spectrum. The second takes an even count of real numbers, two to each element of `data`. */
nk_complex *nk_fft(int64_t length, const nk_complex *roots, nk_complex *data, nk_complex *spare);
nk_complex *nk_fft_real(int64_t length, const nk_complex *roots, nk_complex *data,
                        nk_complex *spare);

#endif
