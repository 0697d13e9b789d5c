/* Stockham's form, which goes back and forth between two arrays and so needs no reordering. */
#include "kernels/fft.h"

#include "kernels/scalar_maths.h"

#define INLINE static inline __attribute__((always_inline))

/* Splits `interleaved` sequences of radix * `remaining` numbers into radix times as many. */
typedef struct pass {
    const nk_complex *from;
    nk_complex *to;
    const nk_complex *roots;
    int64_t root_step; /* between the roots of the whole length */
    int64_t interleaved, remaining;
} pass;

INLINE nk_complex times_minus_i(nk_complex a)
{
    return (nk_complex){a[1], -a[0]};
}

INLINE nk_complex conjugate(nk_complex a)
{
    return (nk_complex){a[0], -a[1]};
}

INLINE nk_complex multiply(nk_complex a, nk_complex b)
{
    return a * b[0] + (nk_complex){a[1], a[0]} * (nk_complex){-b[1], b[1]};
}

INLINE void butterfly_4(const nk_complex *x, int64_t step, nk_complex *y)
{
    nk_complex even_sum = x[0] + x[2 * step];
    nk_complex even_difference = x[0] - x[2 * step];
    nk_complex odd_sum = x[step] + x[3 * step];
    nk_complex odd_difference = times_minus_i(x[step] - x[3 * step]);
    y[0] = even_sum + odd_sum;
    y[1] = even_difference + odd_difference;
    y[2] = even_sum - odd_sum;
    y[3] = even_difference - odd_difference;
}

/* Terms j and radix - j have conjugate roots, and so do results k and radix - k. */
INLINE void butterfly_odd(int radix, const nk_complex *roots, int64_t root_step,
                          const nk_complex *x, int64_t step, nk_complex *y)
{
    const int pairs = radix / 2; /* in a loop's condition, UBSan's check would defeat the pragma */
    y[0] = x[0];
#pragma GCC unroll 2
    for (int k = 1; k <= pairs; k++) {
        nk_complex cosines = x[0];
        nk_complex sines = {0, 0};
#pragma GCC unroll 2
        for (int j = 1; j <= pairs; j++) {
            nk_complex root = roots[j * k % radix * root_step];
            cosines += (x[j * step] + x[(radix - j) * step]) * root[0];
            sines += (x[j * step] - x[(radix - j) * step]) * root[1];
        }
        y[0] += x[k * step] + x[(radix - k) * step];
        y[k] = cosines - times_minus_i(sines);
        y[radix - k] = cosines + times_minus_i(sines);
    }
}

INLINE void run_pass(const pass *p, int radix)
{
    const int64_t interleaved = p->interleaved;
    const int64_t step = interleaved * p->remaining;
    for (int64_t i = 0; i < p->remaining; i++) {
        const nk_complex *x = p->from + i * interleaved;
        nk_complex *restrict to = p->to + i * radix * interleaved;
        const nk_complex *roots = p->roots;
        const int64_t turn = i * interleaved * p->root_step;
        for (int64_t sequence = 0; sequence < interleaved; sequence++, x++, to++) {
            nk_complex y[NK_FFT_LARGEST_RADIX];
            if (radix == 2) {
                y[0] = x[0] + x[step];
                y[1] = x[0] - x[step];
            } else if (radix == 4) {
                butterfly_4(x, step, y);
            } else {
                butterfly_odd(radix, roots, step * p->root_step, x, step, y);
            }
            to[0] = y[0];
#pragma GCC unroll 4
            for (int k = 1; k < radix; k++) {
                to[k * interleaved] = i == 0 ? y[k] : multiply(y[k], roots[k * turn]);
            }
        }
    }
}

static int next_radix(int64_t length)
{
    int radix = length % 4 == 0 ? 4 : 2;
    while (length % radix != 0) {
        radix++;
    }
    return radix;
}

static nk_complex *transform(int64_t length, const nk_complex *roots, int64_t root_step,
                             nk_complex *data, nk_complex *spare)
{
    pass p = {.roots = roots, .root_step = root_step, .interleaved = 1, .remaining = length};
    while (p.remaining > 1) {
        int radix = next_radix(p.remaining);
        p.from = data;
        p.to = spare;
        p.remaining /= radix;
        switch (radix) { /* a constant radix unrolls */
        case 2:
            run_pass(&p, 2);
            break;
        case 3:
            run_pass(&p, 3);
            break;
        case 4:
            run_pass(&p, 4);
            break;
        case 5:
            run_pass(&p, 5);
            break;
        default:
            run_pass(&p, radix);
        }
        p.interleaved *= radix;
        spare = data;
        data = p.to;
    }
    return data;
}

void nk_fft_roots(int64_t length, nk_complex *roots)
{
    for (int64_t k = 0; k < length; k++) {
        double sine;
        double cosine;
        nk_turn(k, length, &sine, &cosine);
        roots[k] = (nk_complex){cosine, -sine};
    }
}

nk_complex *nk_fft(int64_t length, const nk_complex *roots, nk_complex *data, nk_complex *spare)
{
    return transform(length, roots, 1, data, spare);
}

/* One transform of half the length holds those of the even and the odd samples, which their
 * symmetries tell apart. */
nk_complex *nk_fft_real(int64_t length, const nk_complex *roots, nk_complex *data,
                        nk_complex *spare)
{
    const int64_t half = length / 2;
    const nk_complex *packed = transform(half, roots, 2, data, spare);
    nk_complex *spectrum = packed == data ? spare : data;
    spectrum[0] = (nk_complex){packed[0][0] + packed[0][1], 0};
    spectrum[half] = (nk_complex){packed[0][0] - packed[0][1], 0};
    for (int64_t k = 1; k < half; k++) {
        nk_complex mirrored = conjugate(packed[half - k]);
        nk_complex odd = multiply(times_minus_i(packed[k] - mirrored), roots[k]);
        spectrum[k] = (packed[k] + mirrored + odd) * 0.5;
        spectrum[length - k] = conjugate(spectrum[k]);
    }
    return spectrum;
}
