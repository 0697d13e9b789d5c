/* vector.h in portable C, with one lane. The structs make C operators on vectors an error. */
#ifndef NK_SIMD_SCALAR_H
#define NK_SIMD_SCALAR_H

#include "kernels/half.h"
#include <math.h>

#define NK_LANES 1
#define NK_REGISTERS 16

typedef struct nk_f32 {
    float lane;
} nk_f32;
typedef struct nk_i32 {
    int32_t lane;
} nk_i32;
typedef struct nk_mask {
    bool lane;
} nk_mask;

NK_INLINE nk_f32 nk_f32_from_bits(nk_i32 a)
{
    nk_f32 result;
    memcpy(&result, &a, sizeof result);
    return result;
}

NK_INLINE nk_i32 nk_f32_bits(nk_f32 a)
{
    nk_i32 result;
    memcpy(&result, &a, sizeof result);
    return result;
}

#define NK_F(x) ((nk_f32){(x)})
#define NK_I(x) ((nk_i32){(int32_t)(x)})
#define NK_M(x) ((nk_mask){(x)})
#define NK_U(v) ((uint32_t)(v).lane)
#define NK_ON_BITS(name) nk_f32_from_bits(nk_i32_##name(nk_f32_bits(a), nk_f32_bits(b)))

// clang-format off
NK_DEFINE(nk_f32, nk_f32_splat, (float x), NK_F(x))
NK_DEFINE(nk_i32, nk_i32_splat, (int32_t x), NK_I(x))
NK_DEFINE(int32_t, nk_i32_first, (nk_i32 a), a.lane)

NK_DEFINE(nk_f32, nk_f32_load, (const float *p), NK_F(*p))
NK_DEFINE(nk_i32, nk_i32_load, (const int32_t *p), NK_I(*p))
NK_DEFINE(nk_f32, nk_f32_load_part, (const float *p, int n), NK_F(n > 0 ? *p : 0.0F))
NK_DEFINE(nk_i32, nk_i32_load_part, (const int32_t *p, int n), NK_I(n > 0 ? *p : 0))
NK_DEFINE(nk_i32, nk_i32_gather, (const int32_t *p, nk_i32 index), NK_I(p[index.lane]))
NK_DEFINE(nk_i32, nk_i32_load_u8, (const uint8_t *p), NK_I(*p))
NK_DEFINE(nk_i32, nk_i32_load_i8, (const int8_t *p), NK_I(*p))
NK_DEFINE(nk_i32, nk_i32_load_u16, (const uint16_t *p), NK_I(*p))
NK_DEFINE(nk_i32, nk_i32_load_i16, (const int16_t *p), NK_I(*p))
NK_DEFINE(nk_i32, nk_i32_load_24, (const uint8_t *p), NK_I(p[0] | p[1] << 8 | p[2] << 16))
NK_DEFINE(nk_f32, nk_f32_load_f16, (const uint16_t *p), NK_F(nk_half_to_float(*p)))
NK_DEFINE_VOID(nk_f32_store_f16, (uint16_t *p, nk_f32 a), *p = nk_half_from_double(a.lane))
NK_DEFINE_VOID(nk_i32_store_24, (uint8_t *p, nk_i32 a),
               for (int i = 0; i < 3; i++) { p[i] = (uint8_t)(a.lane >> 8 * i); })
NK_DEFINE_VOID(nk_f32_store, (float *p, nk_f32 a), *p = a.lane)
NK_DEFINE_VOID(nk_i32_store, (int32_t *p, nk_i32 a), *p = a.lane)
NK_DEFINE_VOID(nk_f32_store_part, (float *p, nk_f32 a, int n), if (n > 0) { *p = a.lane; })
NK_DEFINE_VOID(nk_i32_store_part, (int32_t *p, nk_i32 a, int n), if (n > 0) { *p = a.lane; })
NK_DEFINE_VOID(nk_i32_store_8, (void *p, nk_i32 a), *(uint8_t *)p = (uint8_t)a.lane)
NK_DEFINE_VOID(nk_i32_store_16, (void *p, nk_i32 a), *(uint16_t *)p = (uint16_t)a.lane)

NK_BINARY(i32, add, NK_I(NK_U(a) + NK_U(b)))
NK_BINARY(i32, sub, NK_I(NK_U(a) - NK_U(b)))
NK_BINARY(i32, mul, NK_I(NK_U(a) * NK_U(b)))
NK_BINARY(i32, min, a.lane < b.lane ? a : b)
NK_BINARY(i32, max, a.lane > b.lane ? a : b)
NK_BINARY(i32, and, NK_I(a.lane & b.lane))
NK_BINARY(i32, or, NK_I(a.lane | b.lane))
NK_BINARY(i32, xor, NK_I(a.lane ^ b.lane))
NK_BINARY(i32, and_not, NK_I(a.lane & ~b.lane))
NK_UNARY(i32, abs, NK_I(a.lane < 0 ? 0U - NK_U(a) : NK_U(a)))
NK_SHIFT(shift_left, NK_I(NK_U(a) << n))
NK_SHIFT(shift_right, NK_I(a.lane >> n))
NK_SHIFT(shift_right_logical, NK_I(NK_U(a) >> n))
NK_BINARY(i32, shift_left_by, NK_I(NK_U(b) < 32 ? NK_U(a) << b.lane : 0))
NK_BINARY(i32, shift_right_by, NK_I(a.lane >> (NK_U(b) < 32 ? b.lane : 31)))
NK_BINARY(i32, shift_right_logical_by, NK_I(NK_U(b) < 32 ? NK_U(a) >> b.lane : 0))
NK_TERNARY(i32, dot_pairs, NK_I(NK_U(a) + (uint32_t)((int16_t)b.lane * (int16_t)c.lane) +
                                (uint32_t)((b.lane >> 16) * (c.lane >> 16))))

NK_BINARY(f32, add, NK_F(a.lane + b.lane))
NK_BINARY(f32, sub, NK_F(a.lane - b.lane))
NK_BINARY(f32, mul, NK_F(a.lane * b.lane))
NK_BINARY(f32, div, NK_F(a.lane / b.lane))
NK_BINARY(f32, min_raw, a.lane < b.lane ? a : b)
NK_BINARY(f32, max_raw, a.lane > b.lane ? a : b)
NK_BINARY(f32, and, NK_ON_BITS(and))
NK_BINARY(f32, or, NK_ON_BITS(or))
NK_BINARY(f32, xor, NK_ON_BITS(xor))
NK_BINARY(f32, and_not, NK_ON_BITS(and_not))
NK_TERNARY(f32, fma, NK_F(fmaf(a.lane, b.lane, c.lane)))
NK_TERNARY(f32, fnma, NK_F(fmaf(-a.lane, b.lane, c.lane)))
NK_TERNARY(f32, fms, NK_F(fmaf(a.lane, b.lane, -c.lane)))
NK_TERNARY(f32, accumulate, nk_f32_fma(b, c, a))
NK_UNARY(f32, sqrt, NK_F(sqrtf(a.lane)))
NK_UNARY(f32, floor, NK_F(floorf(a.lane)))
NK_UNARY(f32, ceil, NK_F(ceilf(a.lane)))
NK_UNARY(f32, round, NK_F(rintf(a.lane)))
NK_UNARY(f32, truncate, NK_F(truncf(a.lane)))

NK_COMPARE(f32, eq, NK_M(a.lane == b.lane))
NK_COMPARE(f32, ne, NK_M(a.lane != b.lane))
NK_COMPARE(f32, lt, NK_M(a.lane < b.lane))
NK_COMPARE(f32, le, NK_M(a.lane <= b.lane))
NK_COMPARE(f32, ordered, NK_M(!__builtin_isunordered(a.lane, b.lane)))
NK_COMPARE(i32, eq, NK_M(a.lane == b.lane))
NK_COMPARE(i32, gt, NK_M(a.lane > b.lane))
NK_SELECT(f32, m.lane ? a : b)
NK_SELECT(i32, m.lane ? a : b)
NK_BINARY(mask, and, NK_M(a.lane && b.lane))
NK_BINARY(mask, or, NK_M(a.lane || b.lane))
NK_BINARY(mask, and_not, NK_M(a.lane && !b.lane))
NK_UNARY(mask, not, NK_M(!a.lane))
NK_DEFINE(unsigned, nk_mask_bits, (nk_mask m), m.lane)
NK_DEFINE(nk_i32, nk_i32_from_mask, (nk_mask m), NK_I(m.lane ? -1 : 0))

NK_DEFINE(nk_f32, nk_f32_from_i32, (nk_i32 a), NK_F((float)a.lane))
NK_DEFINE(nk_i32, nk_i32_truncate, (nk_f32 a),
          NK_I(fabsf(a.lane) < 0x1p31F ? (int32_t)a.lane : INT32_MIN))
NK_DEFINE(nk_i32, nk_i32_nearest, (nk_f32 a), nk_i32_truncate(nk_f32_round(a)))

NK_DEFINE(nk_f32, nk_f32_permute, (nk_f32 a, nk_i32 index), ((void)index, a))
NK_DEFINE(nk_f32, nk_f32_load_near, (const float *p, int offset), (nk_f32){p[offset]})
NK_DEFINE_VOID(nk_f32_zip, (nk_f32 *a, nk_f32 *b), (void)a; (void)b)
NK_DEFINE_VOID(nk_f32_unzip, (nk_f32 *a, nk_f32 *b), (void)a; (void)b)
NK_DEFINE_VOID(nk_f32_transpose, (nk_f32 rows[NK_LANES]), (void)rows)
// clang-format on

#undef NK_F
#undef NK_I
#undef NK_M
#undef NK_U
#undef NK_ON_BITS

#endif
