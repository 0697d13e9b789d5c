/* The f64 functions that rest on the exponential. */
#include "kernels/maths/pair.h"
#include "kernels/scalar_maths.h"

#include <math.h>
#include <stdbool.h>

/* Past this, e^x overflows or underflows, and so does half of it. */
#define EXP_REACH 750.0

/* Past this, e^-x is lost beside 1. */
#define LOST_BESIDE_ONE 40.0

/* e^x = 2^exponent (1 + excess). */
typedef struct exponential {
    int exponent;
    nk_f64_pair excess;
} exponential;

static exponential reduce(nk_f64_pair x)
{
    double twos = nk_nearest_whole(x.high * nk_f64_log2_e[0]);
    nk_f64_pair r = nk_exact_sum(x.high - twos * nk_f64_ln2[0], x.low - twos * nk_f64_ln2[1]);
    double curve = r.high * r.high * NK_F64_POLYNOMIAL(nk_f64_expm1_terms, r.high);
    return (exponential){(int)twos, {r.high, curve + r.low * (1 + r.high)}};
}

/* 2^shift e^x. Two factors reach the denormals and the largest numbers. */
static double shifted_exp(nk_f64_pair x, int shift)
{
    if (isnan(x.high)) {
        return x.high;
    }
    if (fabs(x.high) > EXP_REACH) {
        return x.high > 0 ? INFINITY : 0;
    }
    exponential e = reduce(x);
    int exponent = e.exponent + shift;
    double significand = nk_f64_pair_rounded(nk_f64_pair_plus(e.excess, 1));
    return significand * nk_power_of_two(exponent / 2) * nk_power_of_two(exponent - exponent / 2);
}

double nk_exp(double x)
{
    return shifted_exp((nk_f64_pair){x, 0}, 0);
}

double nk_exp2(double x)
{
    if (!(fabs(x) < 2 * EXP_REACH)) {
        return nk_exp(x);
    }
    nk_f64_pair ln2 = nk_exact_sum(nk_f64_ln2[0], nk_f64_ln2[1]);
    return shifted_exp(nk_f64_pair_times((nk_f64_pair){x, 0}, ln2), 0);
}

double nk_expm1(double x)
{
    if (!(fabs(x) < LOST_BESIDE_ONE)) {
        return nk_exp(x) - 1;
    }
    exponential e = reduce((nk_f64_pair){x, 0});
    double scale = nk_power_of_two(e.exponent);
    nk_f64_pair scaled = {scale * e.excess.high, scale * e.excess.low};
    return copysign(nk_f64_pair_rounded(nk_f64_pair_plus(scaled, scale - 1)), x);
}

double nk_decay(double x)
{
    return nk_exp(x);
}

double nk_sigmoid(double x)
{
    double e = nk_exp(-fabs(x));
    return (x < 0 ? e : 1) / (1 + e);
}

double nk_erf(double x)
{
    double size = fabs(x);
    if (size >= 6) {
        return copysign(1, x);
    }
    return copysign(nk_expm1(size * NK_F64_POLYNOMIAL(nk_f64_erf_terms, size)), x);
}

double nk_sinh(double x)
{
    double size = fabs(x);
    if (size > LOST_BESIDE_ONE) {
        return copysign(shifted_exp((nk_f64_pair){size, 0}, -1), x);
    }
    double e = nk_expm1(size);
    return copysign(0.5 * (e + e / (e + 1)), x);
}

double nk_cosh(double x)
{
    double half = shifted_exp((nk_f64_pair){fabs(x), 0}, -1);
    return half + 0.25 / half;
}

double nk_tanh(double x)
{
    double size = fabs(x);
    if (size > LOST_BESIDE_ONE) {
        return copysign(1, x);
    }
    double e = nk_expm1(2 * size);
    return copysign(e / (e + 2), x);
}

/* For x that is not negative, and y that is not 0. */
static double positive_power(double x, double y)
{
    if (x == 1) {
        return 1;
    }
    if (isnan(x) || isnan(y)) {
        return x + y;
    }
    if (x == 0 || isinf(x) || fabs(y) > 0x1p64) {
        return (x > 1) == (y > 0) ? INFINITY : 0;
    }
    return shifted_exp(nk_f64_pair_times(nk_log_pair(x), (nk_f64_pair){y, 0}), 0);
}

double nk_pow(double x, double y)
{
    if (y == 0) {
        return 1;
    }
    double size = positive_power(fabs(x), y);
    if (!signbit(x)) {
        return size;
    }
    if (floor(y) != y) {
        return x == 0 || isinf(x) ? size : NAN;
    }
    bool odd = floor(y / 2) != y / 2;
    return odd ? -size : size;
}
