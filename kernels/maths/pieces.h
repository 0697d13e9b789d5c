/* What the f32 vector functions share. */
#ifndef NK_MATHS_PIECES_H
#define NK_MATHS_PIECES_H

#include "kernels/maths/coefficients.h"
#include "kernels/simd/vector.h"

#include <float.h>
#include <math.h>

/* Adding this rounds a small float to a whole number, which the sum's low bits then hold. */
#define NK_F32_ROUNDER 0x1.8p23F

#define NK_F32_POLYNOMIAL(terms, x) nk_f32_polynomial(terms, sizeof(terms) / sizeof *(terms), x)

NK_INLINE nk_f32 nk_f32_polynomial(const float *terms, int count, nk_f32 x)
{
    nk_f32 sum = nk_f32_splat(terms[count - 1]);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--) {
        sum = nk_f32_fma(sum, x, nk_f32_splat(terms[i]));
    }
    return sum;
}

/* x + x^3 P(x^2) */
#define NK_F32_ODD_SERIES(terms, x) nk_f32_odd_series(terms, sizeof(terms) / sizeof *(terms), x)

NK_INLINE nk_f32 nk_f32_odd_series(const float *terms, int count, nk_f32 x)
{
    nk_f32 square = nk_f32_mul(x, x);
    return nk_f32_fma(nk_f32_mul(square, nk_f32_polynomial(terms, count, square)), x, x);
}

/* The three limits pass NaN on. */
NK_INLINE nk_f32 nk_f32_at_most(nk_f32 x, float limit)
{
    return nk_f32_min_raw(nk_f32_splat(limit), x);
}

NK_INLINE nk_f32 nk_f32_at_least(nk_f32 x, float limit)
{
    return nk_f32_max_raw(nk_f32_splat(limit), x);
}

NK_INLINE nk_f32 nk_f32_within(nk_f32 x, float least, float most)
{
    return nk_f32_at_most(nk_f32_at_least(x, least), most);
}

NK_INLINE nk_mask nk_f32_below(nk_f32 x, float limit)
{
    return nk_f32_lt(x, nk_f32_splat(limit));
}

NK_INLINE nk_mask nk_f32_above(nk_f32 x, float limit)
{
    return nk_f32_gt(x, nk_f32_splat(limit));
}

NK_INLINE nk_f32 nk_f32_sign_bit(nk_f32 x)
{
    return nk_f32_and(x, nk_f32_splat(-0.0F));
}

/* Negates x where the sign bit of `sign` is set. */
NK_INLINE nk_f32 nk_f32_times_sign(nk_f32 x, nk_f32 sign)
{
    return nk_f32_xor(x, nk_f32_sign_bit(sign));
}

NK_INLINE nk_f32 nk_f32_shifted_bits(nk_f32 x, int count)
{
    return nk_f32_from_bits(nk_i32_shift_left(nk_f32_bits(x), count));
}

#endif
