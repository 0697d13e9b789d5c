/* The f32 vector functions that rest on the exponential. */
#ifndef NK_MATHS_EXPONENTIAL_H
#define NK_MATHS_EXPONENTIAL_H

#include "kernels/maths/pieces.h"

/* Rounders that leave the biased exponent of one float, or of a product of two, in the low bits. */
#define NK_ONE_FACTOR (NK_F32_ROUNDER + 127)
#define NK_TWO_FACTORS (NK_F32_ROUNDER + 254)

/* Here both factors are 0. Multiplying by 0 is quick, where an underflow is slow on many CPUs. */
#define NK_LEAST_EXP2 (-254.0F)
#define NK_LEAST_EXP (-176.0F)

/* x 2^k, where `rounded` is k + NK_TWO_FACTORS. It rounds only once, also to a denormal. */
NK_INLINE nk_f32 nk_f32_times_two_factors(nk_f32 x, nk_f32 rounded)
{
    nk_f32 first = nk_f32_and(nk_f32_shifted_bits(rounded, 22), nk_f32_splat(INFINITY));
    nk_i32 second = nk_i32_sub(nk_i32_shift_left(nk_f32_bits(rounded), 23), nk_f32_bits(first));
    return nk_f32_mul(nk_f32_mul(x, first), nk_f32_from_bits(second));
}

/* x = k ln 2 + rest, and rounded = k + rounder. */
typedef struct nk_exp_parts {
    nk_f32 rounded, rest;
} nk_exp_parts;

/* The second part of ln 2 matters only where k is large. */
NK_INLINE nk_exp_parts nk_f32_exp_parts(nk_f32 x, float rounder, int ln2_parts)
{
    nk_f32 rounded = nk_f32_fma(x, nk_f32_splat(nk_f32_log2_e[0]), nk_f32_splat(rounder));
    nk_f32 k = nk_f32_sub(rounded, nk_f32_splat(rounder));
    for (int i = 0; i < ln2_parts; i++) {
        x = nk_f32_fnma(k, nk_f32_splat(nk_f32_ln2[i]), x);
    }
    return (nk_exp_parts){rounded, x};
}

/* 2^shift e^x, where the result's exponent is from -254 to 254. */
NK_INLINE nk_f32 nk_f32_shifted_exp(nk_f32 x, float shift)
{
    nk_f32 one = nk_f32_splat(1);
    nk_exp_parts e = nk_f32_exp_parts(x, NK_TWO_FACTORS + shift, 2);
    nk_f32 slope = nk_f32_fma(NK_F32_POLYNOMIAL(nk_f32_expm1_terms, e.rest), e.rest, one);
    return nk_f32_times_two_factors(nk_f32_fma(slope, e.rest, one), e.rounded);
}

NK_INLINE nk_f32 nk_f32_exp(nk_f32 x)
{
    return nk_f32_shifted_exp(nk_f32_within(x, NK_LEAST_EXP, 90), 0);
}

/* 2^(k + rest), where `rounded` is k + NK_TWO_FACTORS. */
NK_INLINE nk_f32 nk_f32_exp2_of_parts(nk_f32 rounded, nk_f32 rest)
{
    nk_f32 slope = NK_F32_POLYNOMIAL(nk_f32_exp2_terms, rest);
    return nk_f32_times_two_factors(nk_f32_fma(slope, rest, nk_f32_splat(1)), rounded);
}

NK_INLINE nk_f32 nk_f32_exp2(nk_f32 x)
{
    nk_f32 rounder = nk_f32_splat(NK_TWO_FACTORS);
    x = nk_f32_within(x, NK_LEAST_EXP2, 130);
    nk_f32 rounded = nk_f32_add(x, rounder);
    return nk_f32_exp2_of_parts(rounded, nk_f32_sub(x, nk_f32_sub(rounded, rounder)));
}

/* scale (1 + expm1(rest)) - less */
NK_INLINE nk_f32 nk_f32_expm1_of_parts(nk_exp_parts e, float less)
{
    nk_f32 scale = nk_f32_shifted_bits(e.rounded, 23);
    nk_f32 curve = NK_F32_POLYNOMIAL(nk_f32_expm1_terms, e.rest);
    nk_f32 excess = nk_f32_fma(nk_f32_mul(e.rest, e.rest), curve, e.rest);
    return nk_f32_fma(scale, excess, nk_f32_sub(scale, nk_f32_splat(less)));
}

/* For magnitudes up to 20. A zero loses its sign. */
NK_INLINE nk_f32 nk_f32_moderate_expm1(nk_f32 x)
{
    return nk_f32_expm1_of_parts(nk_f32_exp_parts(x, NK_ONE_FACTOR, 1), 1);
}

/* Works on half the result, so that one factor is enough. */
NK_INLINE nk_f32 nk_f32_expm1(nk_f32 x)
{
    nk_exp_parts e = nk_f32_exp_parts(nk_f32_within(x, -20, 89), NK_ONE_FACTOR - 1, 2);
    nk_f32 half = nk_f32_expm1_of_parts(e, 0.5F);
    return nk_f32_select(nk_f32_below(nk_f32_abs(x), 0x1p-25F), x, nk_f32_add(half, half));
}

/* e^x for x up to 0, where one factor is enough: it is 2^32 too large, and the polynomial as much
 * too small. At the least argument that factor is 0. */
NK_INLINE nk_f32 nk_f32_decay(nk_f32 x)
{
    enum { TERMS = sizeof nk_f32_expm1_terms / sizeof *nk_f32_expm1_terms };
    x = nk_f32_at_least(x, -110.2F);
    nk_exp_parts e = nk_f32_exp_parts(x, NK_ONE_FACTOR + 32, 2);
    nk_f32 sum = nk_f32_splat(0x1p-32F * nk_f32_expm1_terms[TERMS - 1]);
#pragma GCC unroll 16
    for (int i = TERMS - 2; i >= -2; i--) {
        sum = nk_f32_fma(sum, e.rest, nk_f32_splat(0x1p-32F * (i < 0 ? 1 : nk_f32_expm1_terms[i])));
    }
    return nk_f32_mul(sum, nk_f32_shifted_bits(e.rounded, 23));
}

NK_INLINE nk_f32 nk_f32_sigmoid(nk_f32 x)
{
    nk_f32 one = nk_f32_splat(1);
    nk_f32 e = nk_f32_decay(nk_f32_or(x, nk_f32_splat(-0.0F)));
    return nk_f32_div(nk_f32_select(nk_f32_below(x, 0), e, one), nk_f32_add(one, e));
}

NK_INLINE nk_f32 nk_f32_erf(nk_f32 x)
{
    nk_f32 size = nk_f32_at_most(nk_f32_abs(x), 4);
    nk_f32 exponent = nk_f32_mul(size, NK_F32_POLYNOMIAL(nk_f32_erf_terms, size));
    return nk_f32_times_sign(nk_f32_abs(nk_f32_moderate_expm1(exponent)), x);
}

NK_INLINE nk_f32 nk_f32_tanh(nk_f32 x)
{
    nk_f32 size = nk_f32_at_most(nk_f32_abs(x), 10);
    nk_f32 e = nk_f32_moderate_expm1(nk_f32_add(size, size));
    return nk_f32_times_sign(nk_f32_div(e, nk_f32_add(e, nk_f32_splat(2))), x);
}

/* (e^size + sign e^-size) / 2 */
NK_INLINE nk_f32 nk_f32_hyperbolic(nk_f32 size, float sign)
{
    nk_f32 half = nk_f32_shifted_exp(nk_f32_at_most(size, 90), -1);
    return nk_f32_add(half, nk_f32_div(nk_f32_splat(sign / 4), half));
}

NK_INLINE nk_f32 nk_f32_cosh(nk_f32 x)
{
    return nk_f32_hyperbolic(nk_f32_abs(x), 1);
}

NK_INLINE nk_f32 nk_f32_sinh(nk_f32 x)
{
    nk_f32 size = nk_f32_abs(x);
    nk_f32 small = NK_F32_ODD_SERIES(nk_f32_sinh_terms, size);
    nk_f32 large = nk_f32_hyperbolic(size, -1);
    return nk_f32_times_sign(nk_f32_select(nk_f32_below(size, 1), small, large), x);
}

#endif
