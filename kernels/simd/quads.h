/* The functions of vector.h that take a lane as four bytes. */
#ifndef NK_SIMD_QUADS_H
#define NK_SIMD_QUADS_H

NK_INLINE nk_i32 nk_quads_load(const void *p)
{
    nk_i32 quads;
    memcpy(&quads, p, sizeof quads);
    return quads;
}

NK_DEFINE_VOID(nk_quads_store, (void *p, nk_i32 a), memcpy(p, &a, sizeof a))

/* On Zen, the load unit broadcasts a float by itself, but an integer also takes a vector pipe. */
NK_INLINE nk_i32 nk_quads_splat(const void *p)
{
#ifdef NK_X86
    float quad;
    memcpy(&quad, p, sizeof quad);
    return nk_f32_bits(nk_f32_splat(quad));
#else
    int32_t quad;
    memcpy(&quad, p, sizeof quad);
    return nk_i32_splat(quad);
#endif
}

#ifdef NK_X86

/* Given the intrinsics, GCC regroups a chain of these, or copies its sums in each turn of a loop.
 */
#ifdef NEAP_EMULATE_AVX512
#define NK_IN_PLACE(instruction, intrinsic) a = NK_X86(intrinsic)(a, b)
#else
#define NK_IN_PLACE(instruction, intrinsic) __asm__(instruction " %1, %0, %0" : "+v"(a) : "vm"(b))
#endif

NK_INLINE nk_i32 nk_i32_add_halves(nk_i32 a, nk_i32 b)
{
    NK_IN_PLACE("vpaddw", add_epi16);
    return a;
}

NK_INLINE nk_i32 nk_i32_sub_halves(nk_i32 a, nk_i32 b)
{
    NK_IN_PLACE("vpsubw", sub_epi16);
    return a;
}

#undef NK_IN_PLACE

NK_DEFINE(nk_i32, nk_quads_dot_halves, (nk_i32 a, nk_i32 b), NK_X86(maddubs_epi16)(a, b))

#ifdef NK_WITH_DOT_PRODUCTS
#define NK_DOT_SATURATES 0
#else
#define NK_DOT_SATURATES 1
#endif

NK_INLINE nk_i32 nk_quads_dot(nk_i32 sum, nk_i32 a, nk_i32 b)
{
#if NK_DOT_SATURATES
    return nk_i32_dot_pairs(sum, nk_quads_dot_halves(a, b), NK_X86(set1_epi16)(1));
#elif defined(NEAP_EMULATE_AVX512)
    return NK_X86(dpbusd_epi32)(sum, a, b);
#else
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b)); /* as in nk_i32_dot_pairs() */
    return sum;
#endif
}

#elif defined(NK_FOR_NEON)
#define NK_DOT_SATURATES 0
#define NK_DOT_OFFSET 128 /* NEON multiplies bytes of one sign only */

NK_INLINE nk_i32 nk_quads_dot_offset(nk_i32 sum, nk_i32 a, nk_i32 b)
{
    const int8x16_t x = veorq_s8(vreinterpretq_s8_s32(a), vdupq_n_s8(INT8_MIN));
    const int8x16_t y = vreinterpretq_s8_s32(b);
#ifdef NK_WITH_DOT_PRODUCTS
    return vdotq_s32(sum, x, y);
#else
    return nk_i32_add(sum, vpaddq_s32(vpaddlq_s16(vmull_s8(vget_low_s8(x), vget_low_s8(y))),
                                      vpaddlq_s16(vmull_high_s8(x, y))));
#endif
}

NK_INLINE nk_i32 nk_quads_dot(nk_i32 sum, nk_i32 a, nk_i32 b)
{
    return nk_i32_sub(nk_quads_dot_offset(sum, a, b),
                      nk_quads_dot_offset(nk_i32_zero(), nk_i32_zero(), b));
}

#else
#define NK_DOT_SATURATES 0

NK_INLINE nk_i32 nk_quads_dot(nk_i32 sum, nk_i32 a, nk_i32 b)
{
    int32_t products = 0;
#pragma GCC unroll 4
    for (int shift = 0; shift < 32; shift += 8) {
        products += (uint8_t)(a.lane >> shift) * (int8_t)(b.lane >> shift);
    }
    return nk_i32_add(sum, nk_i32_splat(products));
}

#endif

#ifndef NK_DOT_OFFSET
#define NK_DOT_OFFSET 0
NK_DEFINE(nk_i32, nk_quads_dot_offset, (nk_i32 sum, nk_i32 a, nk_i32 b), nk_quads_dot(sum, a, b))
#endif

#endif
