/* What AVX2 and AVX-512 spell alike. NK_X86(name) is the intrinsic of the vector's width. */
#ifndef NK_SIMD_X86_H
#define NK_SIMD_X86_H

// clang-format off
NK_DEFINE(nk_f32, nk_f32_splat, (float x), NK_X86(set1_ps)(x))
NK_DEFINE(nk_i32, nk_i32_splat, (int32_t x), NK_X86(set1_epi32)(x))
NK_DEFINE(nk_f32, nk_f32_load, (const float *p), NK_X86(loadu_ps)(p))
NK_DEFINE_VOID(nk_f32_store, (float *p, nk_f32 a), NK_X86(storeu_ps)(p, a))

NK_BINARY(i32, add, NK_X86(add_epi32)(a, b))
NK_BINARY(i32, sub, NK_X86(sub_epi32)(a, b))
NK_BINARY(i32, mul, NK_X86(mullo_epi32)(a, b))
NK_BINARY(i32, min, NK_X86(min_epi32)(a, b))
NK_BINARY(i32, max, NK_X86(max_epi32)(a, b))
NK_UNARY(i32, abs, NK_X86(abs_epi32)(a))
NK_SHIFT(shift_left, NK_X86(slli_epi32)(a, n))
NK_SHIFT(shift_right, NK_X86(srai_epi32)(a, n))
NK_SHIFT(shift_right_logical, NK_X86(srli_epi32)(a, n))
NK_BINARY(i32, shift_left_by, NK_X86(sllv_epi32)(a, b))
NK_BINARY(i32, shift_right_by, NK_X86(srav_epi32)(a, b))
NK_BINARY(i32, shift_right_logical_by, NK_X86(srlv_epi32)(a, b))

NK_BINARY(f32, add, NK_X86(add_ps)(a, b))
NK_BINARY(f32, sub, NK_X86(sub_ps)(a, b))
NK_BINARY(f32, mul, NK_X86(mul_ps)(a, b))
NK_BINARY(f32, div, NK_X86(div_ps)(a, b))
NK_BINARY(f32, min_raw, NK_X86(min_ps)(a, b))
NK_BINARY(f32, max_raw, NK_X86(max_ps)(a, b))
NK_BINARY(f32, and, NK_X86(and_ps)(a, b))
NK_BINARY(f32, or, NK_X86(or_ps)(a, b))
NK_BINARY(f32, xor, NK_X86(xor_ps)(a, b))
NK_BINARY(f32, and_not, NK_X86(andnot_ps)(b, a))
NK_TERNARY(f32, fma, NK_X86(fmadd_ps)(a, b, c))
NK_TERNARY(f32, fnma, NK_X86(fnmadd_ps)(a, b, c))
NK_TERNARY(f32, fms, NK_X86(fmsub_ps)(a, b, c))
NK_UNARY(f32, sqrt, NK_X86(sqrt_ps)(a))
NK_UNARY(f32, round, NK_X86_ROUND(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC))
NK_UNARY(f32, floor, NK_X86_ROUND(a, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC))
NK_UNARY(f32, ceil, NK_X86_ROUND(a, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC))
NK_UNARY(f32, truncate, NK_X86_ROUND(a, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC))

NK_COMPARE(f32, eq, NK_X86_COMPARE(a, b, _CMP_EQ_OQ))
NK_COMPARE(f32, ne, NK_X86_COMPARE(a, b, _CMP_NEQ_UQ))
NK_COMPARE(f32, lt, NK_X86_COMPARE(a, b, _CMP_LT_OQ))
NK_COMPARE(f32, le, NK_X86_COMPARE(a, b, _CMP_LE_OQ))
NK_COMPARE(f32, ordered, NK_X86_COMPARE(a, b, _CMP_ORD_Q))

NK_DEFINE(nk_f32, nk_f32_from_i32, (nk_i32 a), NK_X86(cvtepi32_ps)(a))
NK_DEFINE(nk_i32, nk_i32_truncate, (nk_f32 a), NK_X86(cvttps_epi32)(a))
NK_DEFINE(nk_i32, nk_i32_nearest, (nk_f32 a), NK_X86(cvtps_epi32)(a))
// clang-format on

/* Given the intrinsic, GCC copies a tile's sums from register to register in each turn of a loop.
 */
NK_INLINE nk_i32 nk_i32_dot_pairs(nk_i32 sum, nk_i32 a, nk_i32 b)
{
#ifdef NEAP_EMULATE_AVX512
    return nk_i32_add(sum, NK_X86(madd_epi16)(a, b));
#else
    __asm__("vpaddd %1, %0, %0" : "+v"(sum) : "v"(NK_X86(madd_epi16)(a, b)));
    return sum;
#endif
}

/* Transposes each 4 x 4 block that four rows hold, one in every 128 bits. */
NK_INLINE void nk_x86_transpose_quads(nk_f32 rows[4])
{
    nk_f32 low01 = NK_X86(unpacklo_ps)(rows[0], rows[1]);
    nk_f32 high01 = NK_X86(unpackhi_ps)(rows[0], rows[1]);
    nk_f32 low23 = NK_X86(unpacklo_ps)(rows[2], rows[3]);
    nk_f32 high23 = NK_X86(unpackhi_ps)(rows[2], rows[3]);
    rows[0] = NK_X86(shuffle_ps)(low01, low23, 0x44);
    rows[1] = NK_X86(shuffle_ps)(low01, low23, 0xEE);
    rows[2] = NK_X86(shuffle_ps)(high01, high23, 0x44);
    rows[3] = NK_X86(shuffle_ps)(high01, high23, 0xEE);
}

/* Left to choose among the FMA's forms, GCC moves a register tile's sums about and spills some. */
NK_INLINE nk_f32 nk_f32_accumulate(nk_f32 sum, nk_f32 a, nk_f32 b)
{
#ifdef NEAP_EMULATE_AVX512
    return nk_f32_fma(a, b, sum);
#else
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
#endif
}

NK_INLINE __m128i nk_x86_drop_fourth_bytes(void)
{
    return _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, -1, -1, -1, -1);
}

#endif
