/* The f64 trigonometric functions and their inverses. */
#include "kernels/maths/pair.h"
#include "kernels/scalar_maths.h"

#include <math.h>

/* Below this, a count of quarter turns times a short part of pi / 2 is exact. */
#define MODERATE 0x1p20

/* Below this, x is its own sine and tangent. */
#define TINY 0x1p-27

enum { WINDOW_WORDS = 6 };

/* Quarter turns, of which the last two bits count, and at most an eighth of a turn in radians. */
typedef struct angle {
    unsigned quarters;
    nk_f64_pair rest;
} angle;

static angle reduce_moderate(double x)
{
    double quarters = nk_nearest_whole(x * (2 / NK_PI));
    nk_f64_pair rest = {x, 0};
    for (int i = 0; i < 4; i++) {
        rest = nk_f64_pair_plus(rest, -quarters * nk_f64_short_half_pi[i]);
    }
    return (angle){(unsigned)quarters, nk_exact_sum(rest.high, rest.low)};
}

static uint32_t two_over_pi_from(int bit)
{
    uint64_t words = (uint64_t)nk_two_over_pi[bit / 32] << 32 | nk_two_over_pi[bit / 32 + 1];
    return (uint32_t)(words >> (32 - bit % 32));
}

/* x 2 / pi modulo 4 in fixed point, with two bits before the point and the lowest word first.
 * Earlier bits of 2 / pi only add whole turns, and later ones add less than 2^-137. */
static void count_quarters(double x, uint32_t product[WINDOW_WORDS])
{
    uint64_t bits = nk_f64_bits(x);
    uint32_t significand[2] = {(uint32_t)bits, (uint32_t)(bits >> 32 & 0xfffff) | 0x100000};
    int exponent = (int)(bits >> 52) - 1075;
    int first_bit = 64 + exponent - 2;
    for (int i = 0; i < 2; i++) {
        uint64_t carry = 0;
        for (int j = 0; i + j < WINDOW_WORDS; j++) {
            uint64_t word = two_over_pi_from(first_bit + 32 * (WINDOW_WORDS - 1 - j));
            carry += word * significand[i] + product[i + j];
            product[i + j] = (uint32_t)carry;
            carry >>= 32;
        }
    }
}

static angle reduce_huge(double x)
{
    uint32_t words[WINDOW_WORDS] = {0};
    count_quarters(x, words);
    double top = words[WINDOW_WORDS - 1] * 0x1p-30;
    double quarters = nk_nearest_whole(top);
    nk_f64_pair rest = {top - quarters, 0};
    for (int i = 1; i < WINDOW_WORDS; i++) {
        rest = nk_f64_pair_plus(rest, words[WINDOW_WORDS - 1 - i] * nk_power_of_two(-30 - 32 * i));
    }
    return (angle){(unsigned)quarters, nk_f64_pair_times(rest, nk_f64_pair_of(nk_f64_half_pi))};
}

static angle reduce(double size)
{
    if (size < MODERATE) {
        return reduce_moderate(size);
    }
    return isfinite(size) ? reduce_huge(size) : (angle){0, {NAN, 0}};
}

static double small_sine(nk_f64_pair x)
{
    double square = x.high * x.high;
    double curve = x.high * square * NK_F64_POLYNOMIAL(nk_f64_sin_terms, square);
    return x.high + (curve + x.low * (1 - square / 2));
}

static double small_cosine(nk_f64_pair x)
{
    double square = x.high * x.high;
    double curve = square * square * NK_F64_POLYNOMIAL(nk_f64_cos_terms, square);
    return nk_f64_pair_rounded(
        nk_f64_pair_plus((nk_f64_pair){-square / 2, curve - x.high * x.low}, 1));
}

/* Subtracting from zero makes an exact zero positive in every quarter. */
static double sine_of(angle a)
{
    double size = a.quarters & 1 ? small_cosine(a.rest) : small_sine(a.rest);
    return a.quarters & 2 ? 0 - size : size;
}

static double cosine_of(angle a)
{
    return sine_of((angle){a.quarters + 1, a.rest});
}

double nk_sin(double x)
{
    return fabs(x) < TINY ? x : copysign(1, x) * sine_of(reduce(fabs(x)));
}

double nk_cos(double x)
{
    return cosine_of(reduce(fabs(x)));
}

double nk_tan(double x)
{
    if (fabs(x) < TINY) {
        return x;
    }
    angle a = reduce(fabs(x));
    return copysign(1, x) * sine_of(a) / cosine_of(a);
}

void nk_turn(long long numerator, long long denominator, double *sine, double *cosine)
{
    double whole = (double)denominator;
    double part = 4 * (double)(numerator % denominator);
    double quarters = nk_nearest_whole(part / whole);
    part -= quarters * whole;

    nk_f64_pair fraction = {part / whole, 0};
    nk_f64_pair product = nk_exact_product(fraction.high, whole);
    fraction.low = (part - product.high - product.low) / whole;
    angle a = {(unsigned)(int)quarters,
               nk_f64_pair_times(fraction, nk_f64_pair_of(nk_f64_half_pi))};
    *sine = sine_of(a);
    *cosine = cosine_of(a);
}

static nk_f64_pair small_arctangent(double x)
{
    return (nk_f64_pair){x, x * (x * x) * NK_F64_POLYNOMIAL(nk_f64_atan_terms, x * x)};
}

static nk_f64_pair quarters_less(double quarters, nk_f64_pair x)
{
    nk_f64_pair negated = {-x.high, quarters * nk_f64_half_pi[1] - x.low};
    return nk_f64_pair_plus(negated, quarters * nk_f64_half_pi[0]);
}

/* The angle of a point with 0 <= y <= x. */
static nk_f64_pair octant_angle(double y, double x)
{
    if (y == 0) {
        return (nk_f64_pair){0, 0};
    }
    double ratio = y == x ? 1 : y / x;
    if (ratio <= 0.5) {
        return small_arctangent(ratio);
    }
    return quarters_less(0.5, small_arctangent((1 - ratio) / (1 + ratio)));
}

double nk_atan2(double y, double x)
{
    if (isnan(x) || isnan(y)) {
        return x + y;
    }
    double up = fabs(y);
    double across = fabs(x);
    nk_f64_pair a =
        up > across ? quarters_less(1, octant_angle(across, up)) : octant_angle(up, across);
    return copysign(nk_f64_pair_rounded(signbit(x) ? quarters_less(2, a) : a), y);
}

double nk_atan(double x)
{
    return nk_atan2(x, 1);
}

static double other_side(double x)
{
    nk_f64_pair square = nk_exact_product(x, x);
    return sqrt(1 - square.high - square.low);
}

double nk_asin(double x)
{
    return nk_atan2(x, other_side(x));
}

double nk_acos(double x)
{
    return nk_atan2(other_side(x), x);
}
