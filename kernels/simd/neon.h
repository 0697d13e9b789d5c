/* vector.h on aarch64's NEON. */
#ifndef NK_SIMD_NEON_H
#define NK_SIMD_NEON_H

#include <arm_neon.h>

#define NK_LANES 4
#define NK_REGISTERS 32
#define NK_HAS_EXTREMES

typedef float32x4_t nk_f32;
typedef int32x4_t nk_i32;
typedef uint32x4_t nk_mask;

#define NK_U(v) vreinterpretq_u32_s32(v)
#define NK_I(v) vreinterpretq_s32_u32(v)
#define NK_ON_BITS(name) nk_f32_from_bits(nk_i32_##name(nk_f32_bits(a), nk_f32_bits(b)))

/* NEON reads only the low byte of a count, and shifts right for a negative one. */
#define NK_COUNTS(v) NK_I(vminq_u32(NK_U(v), vdupq_n_u32(32)))

NK_INLINE uint8x8_t nk_neon_load_four(const void *p)
{
    uint32_t four;
    memcpy(&four, p, sizeof four);
    return vreinterpret_u8_u32(vdup_n_u32(four));
}

NK_INLINE void nk_neon_store_four(void *p, uint32_t four)
{
    memcpy(p, &four, sizeof four);
}

// clang-format off
NK_DEFINE(nk_f32, nk_f32_from_bits, (nk_i32 a), vreinterpretq_f32_s32(a))
NK_DEFINE(nk_i32, nk_f32_bits, (nk_f32 a), vreinterpretq_s32_f32(a))
NK_DEFINE(nk_f32, nk_f32_splat, (float x), vdupq_n_f32(x))
NK_DEFINE(nk_i32, nk_i32_splat, (int32_t x), vdupq_n_s32(x))
NK_DEFINE(int32_t, nk_i32_first, (nk_i32 a), vgetq_lane_s32(a, 0))

NK_DEFINE(nk_f32, nk_f32_load, (const float *p), vld1q_f32(p))
NK_DEFINE(nk_i32, nk_i32_load, (const int32_t *p), vld1q_s32(p))
NK_DEFINE(nk_f32, nk_f32_load_near, (const float *p, int offset), vld1q_f32(p + offset))
NK_DEFINE(nk_i32, nk_i32_load_u8, (const uint8_t *p),
          NK_I(vmovl_u16(vget_low_u16(vmovl_u8(nk_neon_load_four(p))))))
NK_DEFINE(nk_i32, nk_i32_load_i8, (const int8_t *p),
          vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u8(nk_neon_load_four(p))))))
NK_DEFINE(nk_i32, nk_i32_load_u16, (const uint16_t *p), NK_I(vmovl_u16(vld1_u16(p))))
NK_DEFINE(nk_i32, nk_i32_load_i16, (const int16_t *p), vmovl_s16(vld1_s16(p)))
NK_DEFINE(nk_f32, nk_f32_load_f16, (const uint16_t *p), vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(p))))

NK_DEFINE_VOID(nk_f32_store, (float *p, nk_f32 a), vst1q_f32(p, a))
NK_DEFINE_VOID(nk_i32_store, (int32_t *p, nk_i32 a), vst1q_s32(p, a))
NK_DEFINE_VOID(nk_i32_store_16, (void *p, nk_i32 a), vst1_s16(p, vmovn_s32(a)))
NK_DEFINE_VOID(nk_f32_store_f16, (uint16_t *p, nk_f32 a), vst1_u16(p, vreinterpret_u16_f16(vcvt_f16_f32(a))))

NK_BINARY(i32, add, NK_I(vaddq_u32(NK_U(a), NK_U(b))))
NK_BINARY(i32, sub, NK_I(vsubq_u32(NK_U(a), NK_U(b))))
NK_BINARY(i32, mul, NK_I(vmulq_u32(NK_U(a), NK_U(b))))
NK_BINARY(i32, min, vminq_s32(a, b))
NK_BINARY(i32, max, vmaxq_s32(a, b))
NK_BINARY(i32, and, vandq_s32(a, b))
NK_BINARY(i32, or, vorrq_s32(a, b))
NK_BINARY(i32, xor, veorq_s32(a, b))
NK_BINARY(i32, and_not, vbicq_s32(a, b))
NK_UNARY(i32, abs, vabsq_s32(a))
NK_SHIFT(shift_left, NK_I(NK_U(a) << n))
NK_SHIFT(shift_right, a >> n)
NK_SHIFT(shift_right_logical, NK_I(NK_U(a) >> n))
NK_BINARY(i32, shift_left_by, vshlq_s32(a, NK_COUNTS(b)))
NK_BINARY(i32, shift_right_by, vshlq_s32(a, vnegq_s32(NK_COUNTS(b))))
NK_BINARY(i32, shift_right_logical_by, NK_I(vshlq_u32(NK_U(a), vnegq_s32(NK_COUNTS(b)))))

NK_BINARY(f32, add, vaddq_f32(a, b))
NK_BINARY(f32, sub, vsubq_f32(a, b))
NK_BINARY(f32, mul, vmulq_f32(a, b))
NK_BINARY(f32, div, vdivq_f32(a, b))
NK_BINARY(f32, min, vminq_f32(a, b))
NK_BINARY(f32, max, vmaxq_f32(a, b))
NK_BINARY(f32, min_raw, vbslq_f32(vcltq_f32(a, b), a, b))
NK_BINARY(f32, max_raw, vbslq_f32(vcgtq_f32(a, b), a, b))
NK_BINARY(f32, and, NK_ON_BITS(and))
NK_BINARY(f32, or, NK_ON_BITS(or))
NK_BINARY(f32, xor, NK_ON_BITS(xor))
NK_BINARY(f32, and_not, NK_ON_BITS(and_not))
NK_TERNARY(f32, fma, vfmaq_f32(c, a, b))
NK_TERNARY(f32, fnma, vfmsq_f32(c, a, b))
NK_TERNARY(f32, fms, vfmaq_f32(vnegq_f32(c), a, b))
NK_TERNARY(f32, accumulate, vfmaq_f32(a, b, c))
NK_UNARY(f32, sqrt, vsqrtq_f32(a))
NK_UNARY(f32, round, vrndnq_f32(a))
NK_UNARY(f32, floor, vrndmq_f32(a))
NK_UNARY(f32, ceil, vrndpq_f32(a))
NK_UNARY(f32, truncate, vrndq_f32(a))

NK_COMPARE(f32, eq, vceqq_f32(a, b))
NK_COMPARE(f32, ne, vmvnq_u32(vceqq_f32(a, b)))
NK_COMPARE(f32, lt, vcltq_f32(a, b))
NK_COMPARE(f32, le, vcleq_f32(a, b))
NK_COMPARE(f32, ordered, vandq_u32(vceqq_f32(a, a), vceqq_f32(b, b)))
NK_COMPARE(i32, eq, vceqq_s32(a, b))
NK_COMPARE(i32, gt, vcgtq_s32(a, b))
NK_SELECT(f32, vbslq_f32(m, a, b))
NK_SELECT(i32, vbslq_s32(m, a, b))
NK_BINARY(mask, and, vandq_u32(a, b))
NK_BINARY(mask, or, vorrq_u32(a, b))
NK_BINARY(mask, and_not, vbicq_u32(a, b))
NK_UNARY(mask, not, vmvnq_u32(a))
NK_DEFINE(unsigned, nk_mask_bits, (nk_mask m), vaddvq_u32(vandq_u32(m, (nk_mask){1, 2, 4, 8})))
NK_DEFINE(nk_i32, nk_i32_from_mask, (nk_mask m), NK_I(m))

/* NEON itself saturates, and gives 0 for NaN. */
NK_DEFINE(nk_i32, nk_neon_if_it_fits, (nk_f32 a, nk_i32 converted),
          vbslq_s32(vcaltq_f32(a, vdupq_n_f32(0x1p31F)), converted, vdupq_n_s32(INT32_MIN)))
NK_DEFINE(nk_i32, nk_i32_truncate, (nk_f32 a), nk_neon_if_it_fits(a, vcvtq_s32_f32(a)))
NK_DEFINE(nk_i32, nk_i32_nearest, (nk_f32 a), nk_neon_if_it_fits(a, vcvtnq_s32_f32(a)))
NK_DEFINE(nk_f32, nk_f32_from_i32, (nk_i32 a), vcvtq_f32_s32(a))
// clang-format on

#define NK_BY_LANES(T, type)                                                                     \
    NK_INLINE nk_##T nk_##T##_load_part(const type *p, int n)                                    \
    {                                                                                            \
        return (nk_##T){n > 0 ? p[0] : 0, n > 1 ? p[1] : 0, n > 2 ? p[2] : 0, n > 3 ? p[3] : 0}; \
    }                                                                                            \
    NK_INLINE void nk_##T##_store_part(type *p, nk_##T a, int n)                                 \
    {                                                                                            \
        _Pragma("GCC unroll 4") for (int i = 0; i < NK_LANES; i++)                               \
        {                                                                                        \
            if (i < n) {                                                                         \
                p[i] = a[i];                                                                     \
            }                                                                                    \
        }                                                                                        \
    }
NK_BY_LANES(f32, float)
NK_BY_LANES(i32, int32_t)

NK_INLINE nk_i32 nk_i32_gather(const int32_t *p, nk_i32 at)
{
    return (nk_i32){p[at[0]], p[at[1]], p[at[2]], p[at[3]]};
}

NK_INLINE void nk_i32_store_8(void *p, nk_i32 a)
{
    const int16x4_t halves = vmovn_s32(a);
    nk_neon_store_four(
        p, vget_lane_u32(vreinterpret_u32_s8(vmovn_s16(vcombine_s16(halves, halves))), 0));
}

/* An index past the table gives 0. */
NK_INLINE nk_i32 nk_i32_load_24(const uint8_t *p)
{
    const uint8x16_t order = {0, 1, 2, 16, 3, 4, 5, 16, 6, 7, 8, 16, 9, 10, 11, 16};
    return vreinterpretq_s32_u8(
        vqtbl1q_u8(vcombine_u8(vld1_u8(p), nk_neon_load_four(p + 8)), order));
}

NK_INLINE void nk_i32_store_24(uint8_t *p, nk_i32 a)
{
    const uint8x16_t order = {0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14};
    const uint8x16_t bytes = vqtbl1q_u8(vreinterpretq_u8_s32(a), order);
    vst1_u8(p, vget_low_u8(bytes));
    nk_neon_store_four(p + 8, vgetq_lane_u32(vreinterpretq_u32_u8(bytes), 2));
}

NK_INLINE nk_i32 nk_i32_dot_pairs(nk_i32 sum, nk_i32 a, nk_i32 b)
{
    const int16x8_t x = vreinterpretq_s16_s32(a), y = vreinterpretq_s16_s32(b);
    return nk_i32_add(
        sum, vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

NK_INLINE nk_f32 nk_f32_permute(nk_f32 a, nk_i32 index)
{
    const nk_mask bytes =
        vmlaq_n_u32(vdupq_n_u32(0x03020100), vandq_u32(NK_U(index), vdupq_n_u32(3)), 0x04040404);
    return vreinterpretq_f32_u8(vqtbl1q_u8(vreinterpretq_u8_f32(a), vreinterpretq_u8_u32(bytes)));
}

NK_INLINE void nk_f32_zip(nk_f32 *a, nk_f32 *b)
{
    const nk_f32 low = vzip1q_f32(*a, *b);
    *b = vzip2q_f32(*a, *b);
    *a = low;
}

NK_INLINE void nk_f32_unzip(nk_f32 *a, nk_f32 *b)
{
    const nk_f32 even = vuzp1q_f32(*a, *b);
    *b = vuzp2q_f32(*a, *b);
    *a = even;
}

NK_INLINE void nk_f32_transpose(nk_f32 rows[NK_LANES])
{
    nk_f32_zip(rows, rows + 2);
    nk_f32_zip(rows + 1, rows + 3);
    nk_f32_zip(rows, rows + 1);
    nk_f32_zip(rows + 2, rows + 3);
}

#undef NK_U
#undef NK_I
#undef NK_ON_BITS
#undef NK_COUNTS
#undef NK_BY_LANES

#endif
