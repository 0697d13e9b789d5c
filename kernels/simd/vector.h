/* One vector interface over every instruction set, so that a kernel is written once. Each function
 * gives the same bits per lane on every path, NaN payloads aside. Use no C operator on a vector.
 *
 * Types      nk_f32, nk_i32, nk_mask: NK_LANES floats, integers or truths (1, 4, 8 or 16).
 *            NK_REGISTERS is how many vectors the CPU holds.
 *
 * Memory needs only the alignment of its element. A `_part` function takes a count from 0 to
 * NK_LANES, touches nothing past it, and loads 0 into the other lanes. T is f32 or i32.
 *   nk_T_load(p)  nk_T_load_part(p, n)  nk_T_store(p, v)  nk_T_store_part(p, v, n)
 *   nk_i32_gather(p, index)                   p[index] in each lane
 *   nk_f32_load_near(p, offset)               at a constant offset; may read 3 more on each side
 *   nk_i32_load_S(p)  nk_i32_load_u8_part(p, n)       widens S: u8, i8, u16 or i16
 *   nk_i32_store_8(p, v)  nk_i32_store_16(p, v)       keep the low bits; the first also with _part
 *   nk_i32_load_24(p)  nk_i32_store_24(p, v)          three bytes per lane, unsigned
 *   nk_f32_load_f16(p)  nk_f32_store_f16(p, v)        rounds to nearest
 *
 * Making     nk_T_splat(x)  nk_T_zero()  nk_i32_iota(): 0, 1, 2...   nk_T_first(v): lane 0
 *
 * Floats     nk_f32_ add sub mul div sqrt neg abs floor ceil truncate round_f16
 *   nk_f32_round(a)                           ties to even
 *   nk_f32_ fma fnma fms (a, b, c)            a * b + c, c - a * b, a * b - c
 *   nk_f32_accumulate(sum, a, b)              an FMA that stays in the register of its sum
 *   nk_f32_ min_raw max_raw (a, b)            a < b ? a : b, a > b ? a : b; so b if one is NaN
 *   nk_f32_ min max (a, b)                    pass NaN on, and order -0 below +0
 *   nk_f32_ and or xor and_not (a, b)         on the bits; the last is a & ~b
 *
 * Integers   nk_i32_ add sub mul neg abs min max and or xor and_not; they wrap
 *   nk_i32_ shift_left shift_right shift_right_logical (v, int count from 0 to 31)
 *   The same with _by take a vector of counts; one outside 0 to 31 shifts everything out.
 *   nk_i32_dot_pairs(sum, a, b)    sum + a.low * b.low + a.high * b.high, over signed 16-bit halves
 *
 * Quads      A lane as four bytes. These three take memory of any alignment:
 *   nk_quads_load(p)  nk_quads_store(p, v)  nk_quads_splat(p)
 *   nk_quads_dot(sum, a, b)        sum + the four products of a's u8 and b's i8
 *   nk_quads_dot_offset(sum, a, b) the same with NK_DOT_OFFSET taken off each u8, which is quicker
 *   If NK_DOT_SATURATES, products 0 + 1 and 2 + 3 must each fit in i16, and there are also:
 *   nk_quads_dot_halves(a, b)      those two sums, as 16-bit halves
 *   nk_i32_ add_halves sub_halves (a, b)
 *
 * Masks      nk_f32_ eq ne lt le gt ge (only ne holds for NaN), nk_f32_is_nan, nk_i32_ eq lt gt
 *   nk_f32_ordered(a, b)                      neither is NaN
 *   nk_T_select(mask, if_set, if_clear)
 *   nk_mask_ and or and_not not;  nk_mask_any(m), nk_mask_all(m);  nk_mask_bits(m): the lanes
 *   nk_mask_first(n): the first n lanes;  nk_i32_from_mask(m): 0 or -1
 *
 * Converting nk_f32_from_i32(v)   nk_f32_from_bits(v)   nk_f32_bits(v)
 *   nk_i32_truncate(v)  nk_i32_nearest(v)     INT32_MIN for NaN and for what does not fit
 *
 * Shuffles   nk_f32_transpose(rows)           of NK_LANES vectors, in place
 *   nk_f32_permute(v, index)                  lane index % NK_LANES of v
 *   nk_f32_interleave(v, channels)            2 to 4 channels into their order in memory
 *   nk_f32_deinterleave(v, channels)          and back
 */
#ifndef NK_SIMD_VECTOR_H
#define NK_SIMD_VECTOR_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef NK_RECORDER
#define NK_INLINE static inline
#else
#define NK_INLINE static inline __attribute__((always_inline, unused))
#endif

/* For the headers below: a function of the vectors a, b and c, or of the memory at p. */
#define NK_DEFINE(result, name, parameters, expression) \
    NK_INLINE result name parameters                    \
    {                                                   \
        return expression;                              \
    }
#define NK_DEFINE_VOID(name, parameters, statement) \
    NK_INLINE void name parameters                  \
    {                                               \
        statement;                                  \
    }
#define NK_UNARY(T, name, expression) NK_DEFINE(nk_##T, nk_##T##_##name, (nk_##T a), expression)
#define NK_BINARY(T, name, expression) \
    NK_DEFINE(nk_##T, nk_##T##_##name, (nk_##T a, nk_##T b), expression)
#define NK_TERNARY(T, name, expression) \
    NK_DEFINE(nk_##T, nk_##T##_##name, (nk_##T a, nk_##T b, nk_##T c), expression)
#define NK_COMPARE(T, name, expression) \
    NK_DEFINE(nk_mask, nk_##T##_##name, (nk_##T a, nk_##T b), expression)
#define NK_SHIFT(name, expression) NK_DEFINE(nk_i32, nk_i32_##name, (nk_i32 a, int n), expression)
#define NK_SELECT(T, expression) \
    NK_DEFINE(nk_##T, nk_##T##_select, (nk_mask m, nk_##T a, nk_##T b), expression)

/* A JIT defines NK_RECORDER as a header whose functions record the arithmetic, without memory. */
#if defined(NK_RECORDER)
#include NK_RECORDER
#elif defined(NK_FOR_AVX512)
#include "kernels/simd/avx512.h"
#elif defined(NK_FOR_AVX2)
#include "kernels/simd/avx2.h"
#elif defined(NK_FOR_NEON)
#include "kernels/simd/neon.h"
#else
#include "kernels/simd/scalar.h"
#endif

#include "kernels/simd/derived.h"
#ifndef NK_RECORDER
#include "kernels/simd/derived_memory.h"
#include "kernels/simd/interleave.h"
#include "kernels/simd/quads.h"
#endif

#endif
