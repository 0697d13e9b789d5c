/* AVX-512 intrinsics on an AVX2 machine, for tests: SIMDe's, and those that it lacks. */
#ifndef TESTS_SUPPORT_AVX512_SHIM_H
#define TESTS_SUPPORT_AVX512_SHIM_H

#include <immintrin.h>
#include <string.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

typedef union shim_vector {
    simde__m512 ps;
    simde__m512i si;
    __m256 half_ps[2];
    __m256i half_si[2];
    __m128i quarters[4];
    int32_t i32[16];
    int16_t i16[32];
    uint16_t u16[32];
    int8_t i8[64];
    uint8_t u8[64];
} shim_vector;

/* Defines shim_NAME, which runs `statement` for each i below `count` to fill r, from a. */
#define SHIM(Result, result, name, parameters, argument, count, statement) \
    static inline Result shim_##name parameters                            \
    {                                                                      \
        shim_vector a = {argument};                                        \
        shim_vector r = {.i32 = {0}};                                      \
        for (int i = 0; i < (count); i++) {                                \
            statement;                                                     \
        }                                                                  \
        (void)a;                                                           \
        return r.result;                                                   \
    }

// clang-format off
SHIM(simde__m512i, si, cvtepu8_epi32, (__m128i x), .quarters = {x}, 16, r.i32[i] = a.u8[i])
SHIM(simde__m512i, si, cvtepi8_epi32, (__m128i x), .quarters = {x}, 16, r.i32[i] = (int)a.i8[i])
SHIM(simde__m512i, si, cvtepu16_epi32, (__m256i x), .half_si = {x}, 16, r.i32[i] = a.u16[i])
SHIM(simde__m512i, si, cvtepi16_epi32, (__m256i x), .half_si = {x}, 16, r.i32[i] = a.i16[i])
SHIM(__m128i, quarters[0], cvtepi32_epi8, (simde__m512i x), .si = x, 16, r.u8[i] = a.u8[4 * i])
SHIM(__m256i, half_si[0], cvtepi32_epi16, (simde__m512i x), .si = x, 16, r.u16[i] = a.u16[2 * i])
SHIM(simde__m512, ps, cvtepi32_ps, (simde__m512i x), .si = x, 2,
     r.half_ps[i] = _mm256_cvtepi32_ps(a.half_si[i]))
SHIM(simde__m512i, si, cvtps_epi32, (simde__m512 x), .ps = x, 2,
     r.half_si[i] = _mm256_cvtps_epi32(a.half_ps[i]))
SHIM(simde__m512i, si, cvttps_epi32, (simde__m512 x), .ps = x, 2,
     r.half_si[i] = _mm256_cvttps_epi32(a.half_ps[i]))
SHIM(simde__m512, ps, cvtph_ps, (__m256i x), .half_si = {x}, 2,
     r.half_ps[i] = _mm256_cvtph_ps(a.quarters[i]))
SHIM(__m256i, half_si[0], nearest_halves, (simde__m512 x), .ps = x, 2,
     r.quarters[i] = _mm256_cvtps_ph(a.half_ps[i], _MM_FROUND_TO_NEAREST_INT))
SHIM(simde__m512i, si, srav_epi32, (simde__m512i x, simde__m512i counts), .si = x, 2,
     r.half_si[i] = _mm256_srav_epi32(a.half_si[i], (shim_vector){.si = counts}.half_si[i]))
SHIM(simde__m512i, si, i32gather, (simde__m512i x, const void *p, int scale), .si = x, 16,
     memcpy(&r.i32[i], (const char *)p + (int64_t)a.i32[i] * scale, 4))
SHIM(simde__m512i, si, maskz_loadu, (uint16_t mask, const void *p), .i32 = {0}, 16,
     if (mask >> i & 1) { memcpy(&r.i32[i], (const char *)p + 4 * i, 4); })
SHIM(simde__m512, ps, shuffle_f32x4, (simde__m512 x, simde__m512 y, int order), .ps = x, 4,
     r.quarters[i] = (i < 2 ? a : (shim_vector){.ps = y}).quarters[order >> 2 * i & 3])
// clang-format on

static inline void shim_mask_storeu(void *p, uint16_t mask, simde__m512i x)
{
    shim_vector a = {.si = x};
    for (int i = 0; i < 16; i++) {
        if (mask >> i & 1) {
            memcpy((char *)p + 4 * i, &a.i32[i], 4);
        }
    }
}

/* Without optimisation, the compiler's header makes macros of the ones that take an immediate. */
#undef _mm512_cvtps_ph
#undef _mm512_i32gather_epi32
#undef _mm512_shuffle_f32x4
#undef _mm512_srai_epi32

/* In SIMDe 0.7, one alias takes the wrong arguments and the other lacks brackets around one. */
#undef _mm512_roundscale_ps
#define _mm512_roundscale_ps(x, mode) simde_mm512_roundscale_ps(x, (mode))
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16

#define _mm512_cvtepu8_epi32 shim_cvtepu8_epi32
#define _mm512_cvtepi8_epi32 shim_cvtepi8_epi32
#define _mm512_cvtepu16_epi32 shim_cvtepu16_epi32
#define _mm512_cvtepi16_epi32 shim_cvtepi16_epi32
#define _mm512_cvtepi32_epi8 shim_cvtepi32_epi8
#define _mm512_cvtepi32_epi16 shim_cvtepi32_epi16
#define _mm512_cvtepi32_ps shim_cvtepi32_ps
#define _mm512_cvtps_epi32 shim_cvtps_epi32
#define _mm512_cvttps_epi32 shim_cvttps_epi32
#define _mm512_cvtph_ps shim_cvtph_ps
#define _mm512_cvtps_ph(x, to_nearest) shim_nearest_halves(x)
#define _mm512_srav_epi32 shim_srav_epi32
#define _mm512_srai_epi32(x, count) shim_srav_epi32(x, _mm512_set1_epi32(count))
#define _mm512_shuffle_f32x4 shim_shuffle_f32x4
#define _mm512_i32gather_epi32 shim_i32gather
#define _mm512_maskz_loadu_epi32 shim_maskz_loadu
#define _mm512_maskz_loadu_ps(mask, p) _mm512_castsi512_ps(shim_maskz_loadu(mask, p))
#define _mm512_mask_storeu_epi32 shim_mask_storeu
#define _mm512_mask_storeu_ps(p, mask, x) shim_mask_storeu(p, mask, _mm512_castps_si512(x))

#endif
