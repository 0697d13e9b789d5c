/* The f64 functions that rest on the logarithm. */
#include "kernels/maths/pair.h"
#include "kernels/scalar_maths.h"

#include <float.h>
#include <math.h>

/* Past this, 1 is lost beside a square. */
#define LARGE 0x1p28

/* Gives m between sqrt(1/2) and sqrt(2), where x = m 2^exponent. */
static double significand_of(double x, int *exponent)
{
    int shift = x < DBL_MIN ? 54 : x > 2 ? -2 : 0;
    x *= nk_power_of_two(shift);
    int twos = (int)(nk_f64_bits(x * sqrt(2)) >> 52) - 1023;
    *exponent = twos - shift;
    return x * nk_power_of_two(-twos);
}

/* log m = 2 atanh(s) for s = (m - 1) / (m + 1). The first two terms of its series are pairs, since
 * pow multiplies the error by up to 745. */
nk_f64_pair nk_log_pair(double x)
{
    int exponent;
    double f = significand_of(x, &exponent) - 1;
    nk_f64_pair s = {f / (2 + f), 0};
    nk_f64_pair product = nk_exact_product(s.high, f);
    s.low = (f - 2 * s.high - product.high - product.low) / (2 + f);

    nk_f64_pair square = nk_f64_pair_times(s, s);
    nk_f64_pair cube = nk_f64_pair_times(square, s);
    nk_f64_pair sum = nk_f64_pair_times(cube, nk_f64_pair_of(nk_f64_two_thirds));
    sum.low += 2 * s.low;
    sum.low += 2 * cube.high * square.high * NK_F64_POLYNOMIAL(nk_f64_log_terms, square.high);
    sum = nk_f64_pair_plus(nk_f64_pair_plus(sum, 2 * s.high), exponent * nk_f64_ln2[0]);
    return nk_exact_sum(sum.high, sum.low + exponent * nk_f64_ln2[1]);
}

static double scaled_log(double x, nk_f64_pair scale)
{
    if (x > 0 && x < INFINITY) {
        return nk_f64_pair_rounded(nk_f64_pair_times(nk_log_pair(x), scale));
    }
    if (x == 0) {
        return -INFINITY;
    }
    return x < 0 ? NAN : x;
}

double nk_log(double x)
{
    return scaled_log(x, (nk_f64_pair){1, 0});
}

double nk_log2(double x)
{
    return scaled_log(x, nk_f64_pair_of(nk_f64_log2_e));
}

double nk_log10(double x)
{
    return scaled_log(x, nk_f64_pair_of(nk_f64_log10_e));
}

double nk_log1p(double x)
{
    if (!(x > -1 && x < LARGE * LARGE)) {
        return nk_log(1 + x);
    }
    nk_f64_pair sum = nk_exact_sum(1, x);
    return copysign(
        nk_f64_pair_rounded(nk_f64_pair_plus(nk_log_pair(sum.high), sum.low / sum.high)), x);
}

static double log_of_twice(double x)
{
    return nk_log(x) + (nk_f64_ln2[0] + nk_f64_ln2[1]);
}

double nk_asinh(double x)
{
    double size = fabs(x);
    if (size > LARGE) {
        return copysign(log_of_twice(size), x);
    }
    return copysign(nk_log1p(size + x * x / (1 + sqrt(1 + x * x))), x);
}

double nk_acosh(double x)
{
    if (x < 1) {
        return NAN;
    }
    if (x > LARGE) {
        return log_of_twice(x);
    }
    double excess = x - 1;
    return nk_log1p(excess + sqrt(excess * (x + 1)));
}

double nk_atanh(double x)
{
    double size = fabs(x);
    if (size > 1) {
        return NAN;
    }
    return copysign(0.5 * nk_log1p(2 * size / (1 - size)), x);
}
