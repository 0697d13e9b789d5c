/* vector.h on AVX2 with FMA. */
#ifndef NK_SIMD_AVX2_H
#define NK_SIMD_AVX2_H

#include <immintrin.h>

#define NK_LANES 8
#define NK_REGISTERS 16

typedef __m256 nk_f32;
typedef __m256i nk_i32;
typedef __m256 nk_mask;

#define NK_X86(name) _mm256_##name
#define NK_X86_ROUND _mm256_round_ps
#define NK_X86_COMPARE _mm256_cmp_ps
#include "kernels/simd/x86.h"

NK_INLINE __m256i nk_avx2_first(int n)
{
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

#define NK_LOAD_8(p) _mm_loadl_epi64((const __m128i_u *)(p))
#define NK_LOAD_16(p) _mm_loadu_si128((const __m128i_u *)(p))

// clang-format off
NK_DEFINE(nk_f32, nk_f32_from_bits, (nk_i32 a), _mm256_castsi256_ps(a))
NK_DEFINE(nk_i32, nk_f32_bits, (nk_f32 a), _mm256_castps_si256(a))
NK_DEFINE(int32_t, nk_i32_first, (nk_i32 a), _mm_cvtsi128_si32(_mm256_castsi256_si128(a)))

NK_DEFINE(nk_i32, nk_i32_load, (const int32_t *p), _mm256_loadu_si256((const __m256i_u *)p))
NK_DEFINE(nk_f32, nk_f32_load_part, (const float *p, int n), _mm256_maskload_ps(p, nk_avx2_first(n)))
NK_DEFINE(nk_i32, nk_i32_load_part, (const int32_t *p, int n),
          _mm256_maskload_epi32(p, nk_avx2_first(n)))
NK_DEFINE(nk_i32, nk_i32_gather, (const int32_t *p, nk_i32 index),
          _mm256_i32gather_epi32(p, index, 4))
NK_DEFINE(nk_i32, nk_i32_load_u8, (const uint8_t *p), _mm256_cvtepu8_epi32(NK_LOAD_8(p)))
NK_DEFINE(nk_i32, nk_i32_load_i8, (const int8_t *p), _mm256_cvtepi8_epi32(NK_LOAD_8(p)))
NK_DEFINE(nk_i32, nk_i32_load_u16, (const uint16_t *p), _mm256_cvtepu16_epi32(NK_LOAD_16(p)))
NK_DEFINE(nk_i32, nk_i32_load_i16, (const int16_t *p), _mm256_cvtepi16_epi32(NK_LOAD_16(p)))
NK_DEFINE(nk_f32, nk_f32_load_f16, (const uint16_t *p), _mm256_cvtph_ps(NK_LOAD_16(p)))
NK_DEFINE(nk_f32, nk_f32_permute, (nk_f32 a, nk_i32 index), _mm256_permutevar8x32_ps(a, index))

/* Overlapping windows share these loads, and a shuffle costs less than a load across two lines. */
NK_INLINE nk_f32 nk_f32_load_near(const float *p, int offset)
{
    int within = offset & 3;
    __m256i low = _mm256_loadu_si256((const __m256i_u *)(p + offset - within));
    if (within == 0) {
        return _mm256_castsi256_ps(low);
    }
    __m256i high = _mm256_loadu_si256((const __m256i_u *)(p + offset - within + 4));
    return _mm256_castsi256_ps(within == 1   ? _mm256_alignr_epi8(high, low, 4)
                               : within == 2 ? _mm256_alignr_epi8(high, low, 8)
                                             : _mm256_alignr_epi8(high, low, 12));
}

NK_DEFINE_VOID(nk_f32_store_f16, (uint16_t *p, nk_f32 a),
               _mm_storeu_si128((__m128i_u *)p, _mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)))
NK_DEFINE_VOID(nk_i32_store, (int32_t *p, nk_i32 a), _mm256_storeu_si256((__m256i_u *)p, a))

NK_BINARY(i32, and, _mm256_and_si256(a, b))
NK_BINARY(i32, or, _mm256_or_si256(a, b))
NK_BINARY(i32, xor, _mm256_xor_si256(a, b))
NK_BINARY(i32, and_not, _mm256_andnot_si256(b, a))

NK_COMPARE(i32, eq, nk_f32_from_bits(_mm256_cmpeq_epi32(a, b)))
NK_COMPARE(i32, gt, nk_f32_from_bits(_mm256_cmpgt_epi32(a, b)))
NK_SELECT(f32, _mm256_blendv_ps(b, a, m))
NK_SELECT(i32, nk_f32_bits(nk_f32_select(m, nk_f32_from_bits(a), nk_f32_from_bits(b))))
NK_BINARY(mask, and, nk_f32_and(a, b))
NK_BINARY(mask, or, nk_f32_or(a, b))
NK_BINARY(mask, and_not, nk_f32_and_not(a, b))
NK_UNARY(mask, not, nk_f32_xor(a, nk_f32_from_bits(nk_i32_splat(-1))))
NK_DEFINE(unsigned, nk_mask_bits, (nk_mask m), (unsigned)_mm256_movemask_ps(m))
NK_DEFINE(nk_i32, nk_i32_from_mask, (nk_mask m), nk_f32_bits(m))
// clang-format on

#undef NK_LOAD_8
#undef NK_LOAD_16

/* In pieces, since on AMD a masked store takes as long as twenty plain ones. */
NK_INLINE void nk_i32_store_part(int32_t *p, nk_i32 a, int n)
{
    __m128i rest = _mm256_castsi256_si128(a);
    if (n >= 4) {
        _mm_storeu_si128((__m128i_u *)p, rest);
        rest = _mm256_extracti128_si256(a, 1);
    }
    if (n == NK_LANES) {
        _mm_storeu_si128((__m128i_u *)(p + 4), rest);
    }
    if (n & 2) {
        _mm_storel_epi64((__m128i_u *)(p + (n & 4)), rest);
        rest = _mm_unpackhi_epi64(rest, rest);
    }
    if (n & 1) {
        int32_t last = _mm_cvtsi128_si32(rest);
        memcpy(p + n - 1, &last, sizeof last);
    }
}

NK_INLINE void nk_f32_store_part(float *p, nk_f32 a, int n)
{
    nk_i32_store_part((int32_t *)p, nk_f32_bits(a), n);
}

NK_INLINE void nk_i32_store_8(void *p, nk_i32 a)
{
    __m256i bytes = _mm256_shuffle_epi8(a, _mm256_set1_epi32(0x0C080400));
    __m128i high = _mm256_extracti128_si256(bytes, 1);
    _mm_storel_epi64((__m128i_u *)p, _mm_unpacklo_epi32(_mm256_castsi256_si128(bytes), high));
}

NK_INLINE void nk_i32_store_16(void *p, nk_i32 a)
{
    __m256i words = _mm256_shuffle_epi8(a, _mm256_set1_epi64x(0x0D0C090805040100));
    _mm_storeu_si128((__m128i_u *)p, _mm256_castsi256_si128(_mm256_permute4x64_epi64(words, 8)));
}

NK_INLINE void nk_f32_transpose(nk_f32 rows[NK_LANES])
{
    nk_x86_transpose_quads(rows);
    nk_x86_transpose_quads(rows + 4);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        nk_f32 low = _mm256_permute2f128_ps(rows[i], rows[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(rows[i], rows[i + 4], 0x31);
        rows[i] = low;
    }
}

NK_INLINE nk_i32 nk_i32_load_24(const uint8_t *p)
{
    __m256i halves = _mm256_loadu2_m128i((const __m128i_u *)(p + 8), (const __m128i_u *)p);
    return _mm256_shuffle_epi8(halves, _mm256_setr_epi8(0, 1, 2, -1, 3, 4, 5, -1, 6, 7, 8, -1, 9,
                                                        10, 11, -1, 4, 5, 6, -1, 7, 8, 9, -1, 10,
                                                        11, 12, -1, 13, 14, 15, -1));
}

NK_INLINE void nk_i32_store_24(uint8_t *p, nk_i32 a)
{
    __m256i order = _mm256_broadcastsi128_si256(nk_x86_drop_fourth_bytes());
    __m256i bytes = _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(a, order),
                                                _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    _mm_storeu_si128((__m128i_u *)p, _mm256_castsi256_si128(bytes));
    _mm_storel_epi64((__m128i_u *)(p + 16), _mm256_extracti128_si256(bytes, 1));
}

NK_INLINE void nk_f32_zip(nk_f32 *a, nk_f32 *b)
{
    nk_f32 low = _mm256_unpacklo_ps(*a, *b);
    nk_f32 high = _mm256_unpackhi_ps(*a, *b);
    *a = _mm256_permute2f128_ps(low, high, 0x20);
    *b = _mm256_permute2f128_ps(low, high, 0x31);
}

NK_INLINE void nk_f32_unzip(nk_f32 *a, nk_f32 *b)
{
    nk_f32 low = _mm256_permute2f128_ps(*a, *b, 0x20);
    nk_f32 high = _mm256_permute2f128_ps(*a, *b, 0x31);
    *a = _mm256_shuffle_ps(low, high, 0x88);
    *b = _mm256_shuffle_ps(low, high, 0xDD);
}

#endif
