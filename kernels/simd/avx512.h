/* vector.h on AVX-512 F, BW, DQ and VL. */
#ifndef NK_SIMD_AVX512_H
#define NK_SIMD_AVX512_H

#ifdef NEAP_EMULATE_AVX512
#include "tests/support/avx512_shim.h"
#else
#include <immintrin.h>
#endif

#define NK_LANES 16
#define NK_REGISTERS 32

typedef __m512 nk_f32;
typedef __m512i nk_i32;
typedef __mmask16 nk_mask;

#define NK_X86(name) _mm512_##name
#define NK_X86_ROUND _mm512_roundscale_ps
#define NK_X86_COMPARE _mm512_cmp_ps_mask
#include "kernels/simd/x86.h"

#define NK_FIRST(n) ((__mmask16)((1U << (n)) - 1))
#define NK_LOAD_16(p) _mm_loadu_si128((const __m128i_u *)(p))
#define NK_LOAD_32(p) _mm256_loadu_si256((const __m256i_u *)(p))

// clang-format off
NK_DEFINE(nk_f32, nk_f32_from_bits, (nk_i32 a), _mm512_castsi512_ps(a))
NK_DEFINE(nk_i32, nk_f32_bits, (nk_f32 a), _mm512_castps_si512(a))
NK_DEFINE(int32_t, nk_i32_first, (nk_i32 a), _mm_cvtsi128_si32(_mm512_castsi512_si128(a)))

NK_DEFINE(nk_i32, nk_i32_load, (const int32_t *p), _mm512_loadu_si512(p))
NK_DEFINE(nk_f32, nk_f32_load_part, (const float *p, int n), _mm512_maskz_loadu_ps(NK_FIRST(n), p))
NK_DEFINE(nk_i32, nk_i32_load_part, (const int32_t *p, int n),
          _mm512_maskz_loadu_epi32(NK_FIRST(n), p))
NK_DEFINE(nk_i32, nk_i32_gather, (const int32_t *p, nk_i32 index),
          _mm512_i32gather_epi32(index, p, 4))
NK_DEFINE(nk_i32, nk_i32_load_u8, (const uint8_t *p), _mm512_cvtepu8_epi32(NK_LOAD_16(p)))
NK_DEFINE(nk_i32, nk_i32_load_i8, (const int8_t *p), _mm512_cvtepi8_epi32(NK_LOAD_16(p)))
NK_DEFINE(nk_i32, nk_i32_load_u16, (const uint16_t *p), _mm512_cvtepu16_epi32(NK_LOAD_32(p)))
NK_DEFINE(nk_i32, nk_i32_load_i16, (const int16_t *p), _mm512_cvtepi16_epi32(NK_LOAD_32(p)))
NK_DEFINE(nk_f32, nk_f32_load_f16, (const uint16_t *p), _mm512_cvtph_ps(NK_LOAD_32(p)))
NK_DEFINE(nk_f32, nk_f32_permute, (nk_f32 a, nk_i32 index), _mm512_permutexvar_ps(index, a))
NK_DEFINE(nk_f32, nk_f32_load_near, (const float *p, int offset), _mm512_loadu_ps(p + offset))
NK_DEFINE_VOID(nk_f32_store_f16, (uint16_t *p, nk_f32 a),
               _mm256_storeu_si256((__m256i_u *)p, _mm512_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)))
NK_DEFINE_VOID(nk_i32_store, (int32_t *p, nk_i32 a), _mm512_storeu_si512(p, a))
NK_DEFINE_VOID(nk_f32_store_part, (float *p, nk_f32 a, int n),
               _mm512_mask_storeu_ps(p, NK_FIRST(n), a))
NK_DEFINE_VOID(nk_i32_store_part, (int32_t *p, nk_i32 a, int n),
               _mm512_mask_storeu_epi32(p, NK_FIRST(n), a))
NK_DEFINE_VOID(nk_i32_store_8, (void *p, nk_i32 a),
               _mm_storeu_si128((__m128i_u *)p, _mm512_cvtepi32_epi8(a)))
NK_DEFINE_VOID(nk_i32_store_16, (void *p, nk_i32 a),
               _mm256_storeu_si256((__m256i_u *)p, _mm512_cvtepi32_epi16(a)))

NK_BINARY(i32, and, _mm512_and_si512(a, b))
NK_BINARY(i32, or, _mm512_or_si512(a, b))
NK_BINARY(i32, xor, _mm512_xor_si512(a, b))
NK_BINARY(i32, and_not, _mm512_andnot_si512(b, a))

NK_COMPARE(i32, eq, _mm512_cmpeq_epi32_mask(a, b))
NK_COMPARE(i32, gt, _mm512_cmpgt_epi32_mask(a, b))
NK_SELECT(f32, _mm512_mask_blend_ps(m, b, a))
NK_SELECT(i32, _mm512_mask_blend_epi32(m, b, a))
NK_BINARY(mask, and, (nk_mask)(a & b))
NK_BINARY(mask, or, (nk_mask)(a | b))
NK_BINARY(mask, and_not, (nk_mask)(a & ~b))
NK_UNARY(mask, not, (nk_mask)~a)
NK_DEFINE(unsigned, nk_mask_bits, (nk_mask m), m)
NK_DEFINE(nk_i32, nk_i32_from_mask, (nk_mask m), _mm512_movm_epi32(m))
// clang-format on

#undef NK_FIRST
#undef NK_LOAD_16
#undef NK_LOAD_32

NK_INLINE void nk_f32_transpose(nk_f32 rows[NK_LANES])
{
#pragma GCC unroll 4
    for (int i = 0; i < NK_LANES; i += 4) {
        nk_x86_transpose_quads(rows + i);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        nk_f32 even01 = _mm512_shuffle_f32x4(rows[i], rows[i + 4], 0x88);
        nk_f32 odd01 = _mm512_shuffle_f32x4(rows[i], rows[i + 4], 0xDD);
        nk_f32 even23 = _mm512_shuffle_f32x4(rows[i + 8], rows[i + 12], 0x88);
        nk_f32 odd23 = _mm512_shuffle_f32x4(rows[i + 8], rows[i + 12], 0xDD);
        rows[i] = _mm512_shuffle_f32x4(even01, even23, 0x88);
        rows[i + 4] = _mm512_shuffle_f32x4(odd01, odd23, 0x88);
        rows[i + 8] = _mm512_shuffle_f32x4(even01, even23, 0xDD);
        rows[i + 12] = _mm512_shuffle_f32x4(odd01, odd23, 0xDD);
    }
}

NK_INLINE nk_i32 nk_i32_load_24(const uint8_t *p)
{
    __m512i spread = _mm512_setr_epi32(0, 1, 2, 0, 3, 4, 5, 0, 6, 7, 8, 0, 9, 10, 11, 0);
    __m128i order = _mm_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9, 10, 11, -1);
    __m512i quarters = _mm512_permutexvar_epi32(spread, _mm512_maskz_loadu_epi32(0xFFF, p));
    return _mm512_shuffle_epi8(quarters, _mm512_broadcast_i32x4(order));
}

NK_INLINE void nk_i32_store_24(uint8_t *p, nk_i32 a)
{
    __m512i close_up = _mm512_setr_epi32(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    __m512i quarters = _mm512_shuffle_epi8(a, _mm512_broadcast_i32x4(nk_x86_drop_fourth_bytes()));
    _mm512_mask_storeu_epi32(p, 0xFFF, _mm512_permutexvar_epi32(close_up, quarters));
}

/* Picks `first` from the lanes of a and b into a, and those `offset` further on into b. */
NK_INLINE void nk_avx512_mix(nk_f32 *a, nk_f32 *b, nk_i32 first, int offset)
{
    nk_f32 low = _mm512_permutex2var_ps(*a, first, *b);
    *b = _mm512_permutex2var_ps(*a, nk_i32_add(first, nk_i32_splat(offset)), *b);
    *a = low;
}

NK_INLINE void nk_f32_zip(nk_f32 *a, nk_f32 *b)
{
    nk_avx512_mix(a, b, _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
                  8);
}

NK_INLINE void nk_f32_unzip(nk_f32 *a, nk_f32 *b)
{
    nk_avx512_mix(a, b,
                  _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30), 1);
}

#endif
