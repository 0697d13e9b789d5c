/* The arithmetic of kernels/simd/vector.h, as functions that add nodes to a graph. Source written
 * over that interface thus gives generated code with the very same bits. */
#ifndef NP_JIT_RECORDER_H
#define NP_JIT_RECORDER_H

#include "backends/cpu/jit/recording.h"

typedef np_recorded nk_f32;
typedef np_recorded nk_i32;
typedef np_recorded nk_mask;

NK_INLINE nk_f32 nk_f32_splat(float x)
{
    np_recorded constant = {.node = NP_UNPLACED};
    memcpy(&constant.bits, &x, sizeof x);
    return constant;
}

#define NP_TWO(op, a, b) np_record_two(NP_X86_##op, a, b)
#define NP_ONE(op, immediate) np_record_one(NP_X86_##op, a, immediate)

// clang-format off
NK_DEFINE(nk_i32, nk_i32_splat, (int32_t x), ((np_recorded){.node = NP_UNPLACED, .bits = x}))
NK_DEFINE(nk_f32, nk_f32_from_bits, (nk_i32 a), a)
NK_DEFINE(nk_i32, nk_f32_bits, (nk_f32 a), a)
NK_DEFINE(nk_i32, nk_i32_from_mask, (nk_mask a), a)
NK_DEFINE(nk_f32, nk_f32_from_i32, (nk_i32 a), NP_ONE(F32_FROM_I32, 0))
NK_DEFINE(nk_i32, nk_i32_truncate, (nk_f32 a), NP_ONE(F32_TRUNCATE, 0))
NK_DEFINE(nk_i32, nk_i32_nearest, (nk_f32 a), NP_ONE(F32_NEAREST, 0))

NK_BINARY(i32, add, NP_TWO(I32_ADD, a, b))
NK_BINARY(i32, sub, NP_TWO(I32_SUB, a, b))
NK_BINARY(i32, mul, NP_TWO(I32_MUL, a, b))
NK_BINARY(i32, min, NP_TWO(I32_MIN, a, b))
NK_BINARY(i32, max, NP_TWO(I32_MAX, a, b))
NK_BINARY(i32, and, NP_TWO(I32_AND, a, b))
NK_BINARY(i32, or, NP_TWO(I32_OR, a, b))
NK_BINARY(i32, xor, NP_TWO(I32_XOR, a, b))
NK_BINARY(i32, and_not, NP_TWO(I32_NOT_AND, b, a))
NK_UNARY(i32, abs, NP_ONE(I32_ABS, 0))
NK_SHIFT(shift_left, NP_ONE(SHIFT_LEFT, n))
NK_SHIFT(shift_right, NP_ONE(SHIFT_RIGHT, n))
NK_SHIFT(shift_right_logical, NP_ONE(SHIFT_RIGHT_LOGICAL, n))
NK_BINARY(i32, shift_left_by, NP_TWO(SHIFT_LEFT_BY, a, b))
NK_BINARY(i32, shift_right_by, NP_TWO(SHIFT_RIGHT_BY, a, b))
NK_BINARY(i32, shift_right_logical_by, NP_TWO(SHIFT_RIGHT_LOGICAL_BY, a, b))

NK_BINARY(f32, add, NP_TWO(F32_ADD, a, b))
NK_BINARY(f32, sub, NP_TWO(F32_SUB, a, b))
NK_BINARY(f32, mul, NP_TWO(F32_MUL, a, b))
NK_BINARY(f32, div, NP_TWO(F32_DIV, a, b))
NK_BINARY(f32, min_raw, NP_TWO(F32_MIN, a, b))
NK_BINARY(f32, max_raw, NP_TWO(F32_MAX, a, b))
NK_BINARY(f32, and, NP_TWO(F32_AND, a, b))
NK_BINARY(f32, or, NP_TWO(F32_OR, a, b))
NK_BINARY(f32, xor, NP_TWO(F32_XOR, a, b))
NK_BINARY(f32, and_not, NP_TWO(F32_NOT_AND, b, a))
NK_TERNARY(f32, fma, np_record_fused(NP_X86_F32_FMA, a, b, c))
NK_TERNARY(f32, fnma, np_record_fused(NP_X86_F32_FNMA, a, b, c))
NK_TERNARY(f32, fms, np_record_fused(NP_X86_F32_FMS, a, b, c))
NK_UNARY(f32, sqrt, NP_ONE(F32_SQRT, 0))
NK_UNARY(f32, round, NP_ONE(F32_ROUND, NP_X86_TO_NEAREST))
NK_UNARY(f32, floor, NP_ONE(F32_ROUND, NP_X86_DOWN))
NK_UNARY(f32, ceil, NP_ONE(F32_ROUND, NP_X86_UP))
NK_UNARY(f32, truncate, NP_ONE(F32_ROUND, NP_X86_TO_ZERO))
NK_UNARY(f32, round_f16, np_record_one(NP_X86_WIDEN_F16, NP_ONE(PACK_F16, 0), 0))

NK_COMPARE(f32, eq, np_record_compare(NP_X86_F32_COMPARE, a, b, NP_X86_EQUAL))
NK_COMPARE(f32, ne, np_record_compare(NP_X86_F32_COMPARE, a, b, NP_X86_UNEQUAL))
NK_COMPARE(f32, lt, np_record_compare(NP_X86_F32_COMPARE, a, b, NP_X86_LESS))
NK_COMPARE(f32, le, np_record_compare(NP_X86_F32_COMPARE, a, b, NP_X86_AT_MOST))
NK_COMPARE(i32, eq, np_record_compare(NP_X86_I32_EQUAL, a, b, 0))
NK_COMPARE(i32, gt, np_record_compare(NP_X86_I32_GREATER, a, b, 0))
NK_SELECT(f32, np_record_select(m, a, b))
NK_SELECT(i32, np_record_select(m, a, b))
NK_BINARY(mask, and, nk_f32_and(a, b))
NK_BINARY(mask, or, nk_f32_or(a, b))
NK_BINARY(mask, and_not, nk_f32_and_not(a, b))
NK_UNARY(mask, not, nk_i32_xor(a, nk_i32_splat(-1)))
// clang-format on

#undef NP_TWO
#undef NP_ONE

#endif
