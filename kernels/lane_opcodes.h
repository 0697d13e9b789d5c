/* The opcodes on 32-bit lanes, as expressions over the vector interface. The interpreter's kernels
 * compute them and the JIT records them. */
#ifndef NK_LANE_OPCODES_H
#define NK_LANE_OPCODES_H

#include "kernels/elementwise.h"
#include "kernels/simd/vector.h"

/* Of the storage that an opcode's immediate names. */
typedef struct nk_limits {
    nk_i32 least, range;
    nk_f32 lowest, highest;
} nk_limits;

NK_INLINE nk_limits nk_limits_of(nk_storage storage)
{
    int32_t least = nk_storage_least(storage);
    int32_t most = nk_storage_most(storage);
    return (nk_limits){nk_i32_splat(least), nk_i32_splat(most - least), nk_f32_splat((float)least),
                       nk_f32_splat((float)most)};
}

NK_INLINE nk_i32 nk_i32_wrap(nk_i32 x, nk_limits limits)
{
    return nk_i32_add(nk_i32_and(nk_i32_sub(x, limits.least), limits.range), limits.least);
}

NK_INLINE nk_f32 nk_f32_without_nan(nk_f32 x)
{
    return nk_f32_and(x, nk_f32_from_bits(nk_i32_from_mask(nk_f32_eq(x, x))));
}

NK_INLINE nk_f32 nk_f32_within_limits(nk_f32 x, nk_limits limits)
{
    return nk_f32_min_raw(nk_f32_max_raw(nk_f32_without_nan(x), limits.lowest), limits.highest);
}

/* Too large a value converts to INT32_MIN, whose complement is INT32_MAX. */
NK_INLINE nk_i32 nk_i32_saturate(nk_f32 x)
{
    nk_i32 too_large = nk_i32_from_mask(nk_f32_ge(x, nk_f32_splat(0x1p31F)));
    return nk_i32_xor(nk_i32_truncate(nk_f32_without_nan(x)), too_large);
}

/* X(opcode, operand lane, result lane, expression of the vectors a, b and c, and of `limits`) */
#define NK_F32_OPCODES(X)                                                          \
    X(ADD, f32, f32, nk_f32_add(a, b))                                             \
    X(SUB, f32, f32, nk_f32_sub(a, b))                                             \
    X(MUL, f32, f32, nk_f32_mul(a, b))                                             \
    X(DIV, f32, f32, nk_f32_div(a, b))                                             \
    X(MIN, f32, f32, nk_f32_min(a, b))                                             \
    X(MAX, f32, f32, nk_f32_max(a, b))                                             \
    X(NEG, f32, f32, nk_f32_neg(a))                                                \
    X(ABS, f32, f32, nk_f32_abs(a))                                                \
    X(FMA, f32, f32, nk_f32_fma(a, b, c))                                          \
    X(SQRT, f32, f32, nk_f32_sqrt(a))                                              \
    X(FLOOR, f32, f32, nk_f32_floor(a))                                            \
    X(CEIL, f32, f32, nk_f32_ceil(a))                                              \
    X(ROUND, f32, f32, nk_f32_round(a))                                            \
    X(TRUNCATE, f32, f32, nk_f32_truncate(a))                                      \
    X(ROUND_F16, f32, f32, nk_f32_round_f16(a))                                    \
    X(EQ, f32, i32, nk_i32_from_mask(nk_f32_eq(a, b)))                             \
    X(NE, f32, i32, nk_i32_from_mask(nk_f32_ne(a, b)))                             \
    X(LT, f32, i32, nk_i32_from_mask(nk_f32_lt(a, b)))                             \
    X(LE, f32, i32, nk_i32_from_mask(nk_f32_le(a, b)))                             \
    X(CONVERT, f32, i32, nk_i32_saturate(a))                                       \
    X(NARROW_TRUNCATE, f32, i32, nk_i32_truncate(nk_f32_within_limits(a, limits))) \
    X(NARROW_NEAREST, f32, i32, nk_i32_nearest(nk_f32_within_limits(a, limits)))

#define NK_I32_OPCODES(X)                                                  \
    X(ADD, i32, i32, nk_i32_add(a, b))                                     \
    X(SUB, i32, i32, nk_i32_sub(a, b))                                     \
    X(MUL, i32, i32, nk_i32_mul(a, b))                                     \
    X(MIN, i32, i32, nk_i32_min(a, b))                                     \
    X(MAX, i32, i32, nk_i32_max(a, b))                                     \
    X(NEG, i32, i32, nk_i32_neg(a))                                        \
    X(ABS, i32, i32, nk_i32_abs(a))                                        \
    X(EQ, i32, i32, nk_i32_from_mask(nk_i32_eq(a, b)))                     \
    X(NE, i32, i32, nk_i32_from_mask(nk_mask_not(nk_i32_eq(a, b))))        \
    X(LT, i32, i32, nk_i32_from_mask(nk_i32_lt(a, b)))                     \
    X(LE, i32, i32, nk_i32_from_mask(nk_mask_not(nk_i32_gt(a, b))))        \
    X(SELECT, i32, i32, nk_i32_or(nk_i32_and(b, a), nk_i32_and_not(c, a))) \
    X(AND, i32, i32, nk_i32_and(a, b))                                     \
    X(OR, i32, i32, nk_i32_or(a, b))                                       \
    X(XOR, i32, i32, nk_i32_xor(a, b))                                     \
    X(SHIFT_LEFT, i32, i32, nk_i32_shift_left_by(a, b))                    \
    X(SHIFT_RIGHT, i32, i32, nk_i32_shift_right_by(a, b))                  \
    X(SHIFT_RIGHT_LOGICAL, i32, i32, nk_i32_shift_right_logical_by(a, b))  \
    X(WRAP, i32, i32, nk_i32_wrap(a, limits))                              \
    X(CONVERT, i32, f32, nk_f32_from_i32(a))                               \
    X(BITCAST, i32, i32, a)

#endif
