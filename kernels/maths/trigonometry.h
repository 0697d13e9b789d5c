/* The f32 vector trigonometric functions and their inverses. */
#ifndef NK_MATHS_TRIGONOMETRY_H
#define NK_MATHS_TRIGONOMETRY_H

#include "kernels/maths/pieces.h"

/* The three `_moderate` functions hold for NaN and for magnitudes up to this. */
#define NK_LARGEST_MODERATE_ANGLE 0x1p16F

NK_INLINE nk_mask nk_f32_is_huge_angle(nk_f32 x)
{
    return nk_f32_above(nk_f32_abs(x), NK_LARGEST_MODERATE_ANGLE);
}

/* x - count unit pi, for a unit that is a power of two. */
NK_INLINE nk_f32 nk_f32_less_pi_times(nk_f32 x, nk_f32 count, float unit)
{
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        x = nk_f32_fnma(count, nk_f32_splat(unit * nk_f32_pi[i]), x);
    }
    return x;
}

/* For magnitudes up to pi / 2. The product keeps the sign of a zero, and rounding alone could
 * carry it past 1. */
NK_INLINE nk_f32 nk_f32_small_sin(nk_f32 x)
{
    nk_f32 square = nk_f32_mul(x, x);
    nk_f32 curve = NK_F32_POLYNOMIAL(nk_f32_sin_terms, square);
    return nk_f32_within(nk_f32_mul(x, nk_f32_fma(square, curve, nk_f32_splat(1))), -1, 1);
}

NK_INLINE nk_f32 nk_f32_sin_moderate(nk_f32 x)
{
    nk_f32 rounder = nk_f32_splat(NK_F32_ROUNDER);
    nk_f32 rounded = nk_f32_fma(x, nk_f32_splat(nk_f32_inverse_pi[0]), rounder);
    nk_f32 rest = nk_f32_less_pi_times(x, nk_f32_sub(rounded, rounder), 1);
    return nk_f32_xor(nk_f32_small_sin(rest), nk_f32_shifted_bits(rounded, 31));
}

NK_INLINE nk_f32 nk_f32_cos_moderate(nk_f32 x)
{
    nk_f32 rounder = nk_f32_splat(NK_F32_ROUNDER);
    nk_f32 half = nk_f32_splat(0.5F);
    x = nk_f32_abs(x);
    nk_f32 rounded = nk_f32_add(nk_f32_fma(x, nk_f32_splat(nk_f32_inverse_pi[0]), half), rounder);
    nk_f32 rest = nk_f32_less_pi_times(x, nk_f32_sub(nk_f32_sub(rounded, rounder), half), 1);
    return nk_f32_xor(nk_f32_small_sin(rest), nk_f32_shifted_bits(rounded, 31));
}

NK_INLINE nk_f32 nk_f32_tan_moderate(nk_f32 x)
{
    nk_f32 rounder = nk_f32_splat(NK_F32_ROUNDER);
    nk_f32 rounded = nk_f32_fma(x, nk_f32_splat(2 * nk_f32_inverse_pi[0]), rounder);
    nk_f32 rest = nk_f32_less_pi_times(x, nk_f32_sub(rounded, rounder), 0.5F);
    nk_f32 tangent = NK_F32_ODD_SERIES(nk_f32_tan_terms, rest);
    nk_mask odd = nk_i32_lt(nk_i32_shift_left(nk_f32_bits(rounded), 31), nk_i32_zero());
    return nk_f32_select(odd, nk_f32_div(nk_f32_splat(-1), tangent), tangent);
}

/* turns 2 pi - x */
NK_INLINE nk_f32 nk_f32_turns_less(float turns, nk_f32 x)
{
    nk_f32 low = nk_f32_sub(nk_f32_splat(2 * turns * nk_f32_pi[1]), x);
    return nk_f32_add(nk_f32_splat(2 * turns * nk_f32_pi[0]), low);
}

/* asin(size) where `small` is set, and otherwise acos(size) / 2. */
NK_INLINE nk_f32 nk_f32_folded_asin(nk_f32 size, nk_mask small)
{
    nk_f32 half = nk_f32_splat(0.5F);
    nk_f32 square = nk_f32_select(small, nk_f32_mul(size, size), nk_f32_fnma(size, half, half));
    nk_f32 root = nk_f32_select(small, size, nk_f32_sqrt(square));
    return nk_f32_fma(nk_f32_mul(square, NK_F32_POLYNOMIAL(nk_f32_asin_terms, square)), root, root);
}

NK_INLINE nk_f32 nk_f32_asin(nk_f32 x)
{
    nk_f32 size = nk_f32_abs(x);
    nk_mask small = nk_f32_below(size, 0.5F);
    nk_f32 angle = nk_f32_folded_asin(size, small);
    nk_f32 large = nk_f32_turns_less(0.25F, nk_f32_add(angle, angle));
    return nk_f32_times_sign(nk_f32_select(small, angle, large), x);
}

NK_INLINE nk_f32 nk_f32_acos(nk_f32 x)
{
    nk_f32 size = nk_f32_abs(x);
    nk_mask small = nk_f32_below(size, 0.5F);
    nk_f32 angle = nk_f32_folded_asin(size, small);
    nk_f32 twice = nk_f32_add(angle, angle);
    nk_f32 large = nk_f32_select(nk_f32_below(x, 0), nk_f32_turns_less(0.5F, twice), twice);
    return nk_f32_select(small, nk_f32_turns_less(0.25F, nk_f32_times_sign(angle, x)), large);
}

/* The angle of a slope from 0 to 1, or of its inverse where `steep` is set. */
NK_INLINE nk_f32 nk_f32_slope_angle(nk_f32 slope, nk_mask steep)
{
    nk_f32 angle = NK_F32_ODD_SERIES(nk_f32_atan_terms, slope);
    return nk_f32_select(steep, nk_f32_turns_less(0.25F, angle), angle);
}

NK_INLINE nk_f32 nk_f32_atan(nk_f32 x)
{
    nk_f32 size = nk_f32_abs(x);
    nk_f32 slope = nk_f32_min_raw(nk_f32_div(nk_f32_splat(1), size), size);
    return nk_f32_times_sign(nk_f32_slope_angle(slope, nk_f32_above(size, 1)), x);
}

NK_INLINE nk_f32 nk_f32_atan2(nk_f32 y, nk_f32 x)
{
    nk_f32 up = nk_f32_abs(y);
    nk_f32 across = nk_f32_abs(x);
    /* With NaN on either side, one of these two gives it. */
    nk_f32 slope = nk_f32_div(nk_f32_min_raw(up, across), nk_f32_max_raw(across, up));
    nk_f32 tie = nk_f32_select(nk_f32_above(up, 0), nk_f32_splat(1), nk_f32_zero());
    slope = nk_f32_select(nk_f32_eq(up, across), tie, slope);
    nk_f32 angle = nk_f32_slope_angle(slope, nk_f32_gt(up, across));
    nk_mask left = nk_i32_lt(nk_f32_bits(x), nk_i32_zero());
    return nk_f32_times_sign(nk_f32_select(left, nk_f32_turns_less(0.5F, angle), angle), y);
}

#endif
