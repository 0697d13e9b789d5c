/* The arithmetic of vector.h that follows from an instruction set's own functions. */
#ifndef NK_SIMD_DERIVED_H
#define NK_SIMD_DERIVED_H

// clang-format off
NK_DEFINE(nk_f32, nk_f32_zero, (void), nk_f32_splat(0.0F))
NK_DEFINE(nk_i32, nk_i32_zero, (void), nk_i32_splat(0))

NK_UNARY(f32, neg, nk_f32_xor(a, nk_f32_splat(-0.0F)))
NK_UNARY(f32, abs, nk_f32_and(a, nk_f32_from_bits(nk_i32_splat(INT32_MAX))))
NK_UNARY(i32, neg, nk_i32_sub(nk_i32_zero(), a))

NK_COMPARE(f32, gt, nk_f32_lt(b, a))
NK_COMPARE(f32, ge, nk_f32_le(b, a))
NK_COMPARE(i32, lt, nk_i32_gt(b, a))
NK_DEFINE(nk_mask, nk_f32_is_nan, (nk_f32 a), nk_f32_ne(a, a))
// clang-format on

#ifndef NK_HAS_EXTREMES
/* The two orders differ only for zeros and NaN, and then OR keeps the sign or the NaN. */
NK_BINARY(f32, min, nk_f32_or(nk_f32_min_raw(a, b), nk_f32_min_raw(b, a)))

/* As for the minimum, but a sign that only one order has is cleared. */
NK_INLINE nk_f32 nk_f32_max(nk_f32 a, nk_f32 b)
{
    nk_f32 one = nk_f32_max_raw(a, b);
    nk_f32 other = nk_f32_max_raw(b, a);
    return nk_f32_or(nk_f32_and(one, other), nk_f32_abs(nk_f32_xor(one, other)));
}
#endif

#endif
