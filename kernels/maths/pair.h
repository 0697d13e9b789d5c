/* What the f64 functions share: numbers held as a sum of two doubles, and polynomials. Nothing here
 * uses fma(), which some C libraries round wrongly and others emulate slowly. */
#ifndef NK_MATHS_PAIR_H
#define NK_MATHS_PAIR_H

#include "kernels/maths/coefficients.h"

#include <string.h>

typedef struct nk_f64_pair {
    double high, low;
} nk_f64_pair;

/* The logarithm of a positive finite number, to about 64 bits. */
nk_f64_pair nk_log_pair(double x);

static inline uint64_t nk_f64_bits(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* For exponents from -1022 to 1023. */
static inline double nk_power_of_two(int exponent)
{
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* For magnitudes below 2^51. */
static inline double nk_nearest_whole(double x)
{
    return (x + 0x1.8p52) - 0x1.8p52;
}

static inline nk_f64_pair nk_f64_pair_of(const double parts[2])
{
    return (nk_f64_pair){parts[0], parts[1]};
}

static inline nk_f64_pair nk_exact_sum(double a, double b)
{
    double sum = a + b;
    double from_b = sum - a;
    return (nk_f64_pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

static inline nk_f64_pair nk_halves(double x)
{
    double spread = x * (0x1p27 + 1);
    double high = spread - (spread - x);
    return (nk_f64_pair){high, x - high};
}

/* For magnitudes below 2^995. */
static inline nk_f64_pair nk_exact_product(double a, double b)
{
    nk_f64_pair x = nk_halves(a);
    nk_f64_pair y = nk_halves(b);
    double product = a * b;
    double error = (x.high * y.high - product) + x.high * y.low + x.low * y.high + x.low * y.low;
    return (nk_f64_pair){product, error};
}

static inline nk_f64_pair nk_f64_pair_plus(nk_f64_pair a, double b)
{
    nk_f64_pair sum = nk_exact_sum(a.high, b);
    return (nk_f64_pair){sum.high, sum.low + a.low};
}

static inline nk_f64_pair nk_f64_pair_times(nk_f64_pair a, nk_f64_pair b)
{
    nk_f64_pair product = nk_exact_product(a.high, b.high);
    return (nk_f64_pair){product.high, product.low + (a.high * b.low + a.low * b.high)};
}

static inline double nk_f64_pair_rounded(nk_f64_pair x)
{
    return x.high + x.low;
}

#define NK_F64_POLYNOMIAL(terms, x) nk_f64_polynomial(terms, sizeof(terms) / sizeof *(terms), x)

static inline double nk_f64_polynomial(const double *terms, int count, double x)
{
    double sum = terms[count - 1];
    for (int i = count - 2; i >= 0; i--) {
        sum = sum * x + terms[i];
    }
    return sum;
}

#endif
