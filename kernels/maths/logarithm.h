/* The f32 vector functions that rest on the logarithm. */
#ifndef NK_MATHS_LOGARITHM_H
#define NK_MATHS_LOGARITHM_H

#include "kernels/maths/pieces.h"

/* x = 2^exponent (1 + fraction), with 1 + fraction from sqrt(1/2) to sqrt(2). */
typedef struct nk_log_parts {
    nk_f32 exponent, fraction;
} nk_log_parts;

/* The parts are always finite, and mean nothing unless x is positive and normal. */
NK_INLINE nk_log_parts nk_f32_normal_log_parts(nk_i32 bits)
{
    nk_i32 root_half = nk_i32_splat(0x3f3504f3);
    nk_i32 offset = nk_i32_sub(bits, root_half);
    nk_i32 significand = nk_i32_add(nk_i32_and(offset, nk_i32_splat(0x7fffff)), root_half);
    return (nk_log_parts){nk_f32_from_i32(nk_i32_shift_right(offset, 23)),
                          nk_f32_sub(nk_f32_from_bits(significand), nk_f32_splat(1))};
}

/* A denormal is its bits times 2^-149, so converting them normalises it. */
NK_INLINE nk_log_parts nk_f32_log_parts(nk_f32 x)
{
    nk_i32 bits = nk_f32_bits(x);
    nk_i32 normalised = nk_i32_sub(nk_f32_bits(nk_f32_from_i32(bits)), nk_i32_splat(149 << 23));
    return nk_f32_normal_log_parts(nk_i32_select(nk_f32_below(x, FLT_MIN), normalised, bits));
}

/* `ordinary` where x is positive and finite, and otherwise the logarithm of x. */
NK_INLINE nk_f32 nk_f32_or_special_log(nk_f32 ordinary, nk_f32 x)
{
    nk_mask zero = nk_f32_eq(x, nk_f32_zero());
    nk_f32 low = nk_f32_select(zero, nk_f32_splat(-INFINITY), nk_f32_splat(NAN));
    nk_f32 high = nk_f32_select(nk_f32_below(x, INFINITY), ordinary, x);
    return nk_f32_select(nk_f32_above(x, 0), high, low);
}

NK_INLINE nk_f32 nk_f32_small_log1p(nk_f32 x)
{
    return nk_f32_fma(nk_f32_mul(x, x), NK_F32_POLYNOMIAL(nk_f32_log_terms, x), x);
}

NK_INLINE nk_f32 nk_f32_log(nk_f32 x)
{
    nk_log_parts parts = nk_f32_log_parts(x);
    nk_f32 exponent = nk_f32_or_special_log(parts.exponent, x);
    return nk_f32_fma(exponent, nk_f32_splat(nk_f32_ln2[0]), nk_f32_small_log1p(parts.fraction));
}

NK_INLINE nk_f32 nk_f32_log2(nk_f32 x)
{
    nk_log_parts parts = nk_f32_log_parts(x);
    nk_f32 exponent = nk_f32_or_special_log(parts.exponent, x);
    return nk_f32_fma(nk_f32_small_log1p(parts.fraction), nk_f32_splat(nk_f32_log2_e[0]), exponent);
}

NK_INLINE nk_f32 nk_f32_log10(nk_f32 x)
{
    nk_log_parts parts = nk_f32_log_parts(x);
    nk_f32 low = nk_f32_mul(parts.exponent, nk_f32_splat(nk_f32_log10_2[1]));
    low = nk_f32_fma(nk_f32_small_log1p(parts.fraction), nk_f32_splat(nk_f32_log10_e[0]), low);
    nk_f32 exponent = nk_f32_or_special_log(parts.exponent, x);
    return nk_f32_fma(exponent, nk_f32_splat(nk_f32_log10_2[0]), low);
}

/* log(2^doublings (1 + x)). A zero loses its sign. */
NK_INLINE nk_f32 nk_f32_doubled_log1p(nk_f32 x, nk_f32 doublings)
{
    nk_f32 one = nk_f32_splat(1);
    nk_f32 sum = nk_f32_add(x, one);
    nk_f32 lost = nk_f32_sub(x, nk_f32_sub(sum, one));
    nk_f32 correction = nk_f32_min_raw(nk_f32_div(lost, sum), one); /* 1 for NaN */
    nk_log_parts parts = nk_f32_normal_log_parts(nk_f32_bits(sum));
    nk_f32 exponent = nk_f32_or_special_log(nk_f32_add(parts.exponent, doublings), sum);
    nk_f32 rest = nk_f32_add(nk_f32_small_log1p(parts.fraction), correction);
    return nk_f32_fma(exponent, nk_f32_splat(nk_f32_ln2[0]), rest);
}

NK_INLINE nk_f32 nk_f32_log1p(nk_f32 x)
{
    return nk_f32_or(nk_f32_doubled_log1p(x, nk_f32_zero()), nk_f32_sign_bit(x));
}

/* log1p(excess), or log(2 x) where x is so large that `excess` may have overflowed. */
NK_INLINE nk_f32 nk_f32_inverse_hyperbolic(nk_f32 x, nk_f32 excess)
{
    nk_mask large = nk_f32_above(x, 0x1p26F);
    nk_f32 doublings = nk_f32_select(large, nk_f32_splat(1), nk_f32_zero());
    return nk_f32_doubled_log1p(nk_f32_select(large, x, excess), doublings);
}

NK_INLINE nk_f32 nk_f32_asinh(nk_f32 x)
{
    nk_f32 one = nk_f32_splat(1);
    nk_f32 size = nk_f32_abs(x);
    nk_f32 ratio = nk_f32_div(size, nk_f32_add(one, nk_f32_sqrt(nk_f32_fma(x, x, one))));
    return nk_f32_times_sign(nk_f32_inverse_hyperbolic(size, nk_f32_fma(ratio, size, size)), x);
}

NK_INLINE nk_f32 nk_f32_acosh(nk_f32 x)
{
    nk_f32 one = nk_f32_splat(1);
    nk_f32 root = nk_f32_sqrt(nk_f32_fms(nk_f32_at_least(x, 0), x, one));
    return nk_f32_inverse_hyperbolic(x, nk_f32_add(nk_f32_sub(x, one), root));
}

NK_INLINE nk_f32 nk_f32_atanh(nk_f32 x)
{
    nk_f32 size = nk_f32_abs(x);
    nk_f32 gap = nk_f32_sub(nk_f32_splat(1), size);
    nk_f32 twice = nk_f32_doubled_log1p(nk_f32_div(nk_f32_add(size, size), gap), nk_f32_zero());
    return nk_f32_times_sign(nk_f32_mul(twice, nk_f32_splat(0.5F)), x);
}

#endif
