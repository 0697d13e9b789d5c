/* pow on f32 vectors, as 2^(y log2 x). */
#ifndef NK_MATHS_POWER_H
#define NK_MATHS_POWER_H

#include "kernels/maths/exponential.h"
#include "kernels/maths/logarithm.h"

/* An even number that fits an i32, and that makes every base but 1 overflow or underflow. */
#define NK_LARGEST_POWER 0x1.fffffep30F

typedef struct nk_f32_pair {
    nk_f32 high, low;
} nk_f32_pair;

/* sum + a b, where the product is at most about as large as the sum, or the sum is 0. */
NK_INLINE nk_f32_pair nk_f32_pair_fma(nk_f32 a, nk_f32 b, nk_f32 sum)
{
    nk_f32 high = nk_f32_fma(a, b, sum);
    return (nk_f32_pair){high, nk_f32_fma(a, b, nk_f32_sub(sum, high))};
}

/* log2 x to about 30 bits, since the power multiplies its error by up to 89. It uses
 * log(1 + f) = 2 atanh(s) for s = f / (2 + f), and what rounding s loses adds lost / (1 + s). */
NK_INLINE nk_f32_pair nk_f32_log2_pair(nk_f32 x)
{
    nk_f32 two = nk_f32_splat(2);
    nk_f32 log2_e = nk_f32_splat(nk_f32_log2_e[0]);
    nk_log_parts parts = nk_f32_log_parts(x);
    nk_f32 f = parts.fraction;
    nk_f32 s = nk_f32_div(f, nk_f32_add(f, two));
    nk_f32 lost = nk_f32_fnma(s, f, nk_f32_fnma(s, two, f));
    nk_f32 square = nk_f32_mul(s, s);
    nk_f32 weight = nk_f32_fma(nk_f32_sub(square, s), log2_e, log2_e);

    nk_f32_pair line = nk_f32_pair_fma(s, nk_f32_splat(2 * nk_f32_log2_e[0]), parts.exponent);
    nk_f32_pair sum = nk_f32_pair_fma(s, NK_F32_POLYNOMIAL(nk_f32_pow_terms, square), line.high);
    return (nk_f32_pair){sum.high, nk_f32_add(sum.low, nk_f32_fma(lost, weight, line.low))};
}

/* For x that is not negative, and y that is finite. */
NK_INLINE nk_f32 nk_f32_positive_power(nk_f32 x, nk_f32 y)
{
    nk_f32 rounder = nk_f32_splat(NK_TWO_FACTORS);
    nk_f32_pair log = nk_f32_log2_pair(x);
    log.high = nk_f32_select(nk_f32_below(x, INFINITY), log.high, x);
    log.high = nk_f32_select(nk_f32_eq(x, nk_f32_zero()), nk_f32_splat(-INFINITY), log.high);

    /* Past the limits the rest takes up the difference. Too large, it only overflows further. */
    nk_f32 exponent = nk_f32_within(nk_f32_mul(y, log.high), NK_LEAST_EXP2, 130);
    nk_f32 rounded = nk_f32_add(exponent, rounder);
    nk_f32 rest = nk_f32_fma(y, log.low, nk_f32_fms(y, log.high, nk_f32_sub(rounded, rounder)));
    return nk_f32_exp2_of_parts(rounded, nk_f32_at_least(rest, -1));
}

NK_INLINE nk_f32 nk_f32_pow(nk_f32 x, nk_f32 y)
{
    nk_f32 one = nk_f32_splat(1);
    y = nk_f32_within(y, -NK_LARGEST_POWER, NK_LARGEST_POWER);
    nk_mask whole = nk_f32_eq(nk_f32_round(y), y);
    nk_f32 parity = nk_f32_from_bits(nk_i32_shift_left(nk_i32_truncate(y), 31));
    nk_f32 odd = nk_f32_select(whole, parity, nk_f32_zero());
    nk_f32 power = nk_f32_or(nk_f32_positive_power(nk_f32_abs(x), y), nk_f32_and(x, odd));

    nk_mask negative = nk_mask_and(nk_f32_below(x, 0), nk_f32_above(x, -INFINITY));
    power = nk_f32_select(nk_mask_and_not(negative, whole), nk_f32_splat(NAN), power);
    return nk_f32_select(nk_mask_or(nk_f32_eq(x, one), nk_f32_eq(y, nk_f32_zero())), one, power);
}

#endif
