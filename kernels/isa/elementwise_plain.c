/* The opcodes on 64-bit lanes, and division and powers on the others. The loops go in fixed blocks,
 * which the compiler vectorises where the instruction set allows. */
#include "kernels/half.h"
#include "kernels/isa/elementwise_parts.h"
#include <math.h>
#include <string.h>

#define BLOCK 8

typedef float f32;
typedef double f64;
typedef int32_t i32;
typedef int64_t i64;
typedef uint64_t u64;

/* `expression` gives an R from a, which is an A, and from b and c, which are Ts. */
#define KERNEL(name, A, T, R, expression)                                                     \
    static inline R name##_of(A a, T b, T c)                                                  \
    {                                                                                         \
        (void)b, (void)c;                                                                     \
        return (R)(expression);                                                               \
    }                                                                                         \
    NK_MAP_KERNEL(name)                                                                       \
    {                                                                                         \
        R *to = out;                                                                          \
        const A *a = first->lanes;                                                            \
        const T *b = second->lanes, *c = third->lanes;                                        \
        const i64 steps[3] = {first->step, second->step, third->step};                        \
        for ((void)immediate; count >= BLOCK; count -= BLOCK) {                               \
            R block[BLOCK];                                                                   \
            for (int i = 0; i < BLOCK; i++) {                                                 \
                block[i] = name##_of(a[i], b[i], c[i]);                                       \
            }                                                                                 \
            memcpy(to, block, sizeof block);                                                  \
            to += BLOCK, a += BLOCK * steps[0], b += BLOCK * steps[1], c += BLOCK * steps[2]; \
        }                                                                                     \
        for (int i = 0; i < count; i++) {                                                     \
            to[i] = name##_of(a[i], b[i], c[i]);                                              \
        }                                                                                     \
    }

#define QUOTIENT(a, b) ((b) == 0 ? 0 : (b) == -1 ? (i64)(0 - (u64)(a)) : (a) / (b))
#define REMAINDER(a, b) ((b) == 0 || (b) == -1 ? 0 : (a) % (b))

static i64 power(i64 base, i64 exponent)
{
    if (exponent < 0 && base != 1 && base != -1) {
        return 0;
    }
    u64 result = 1;
    u64 square = (u64)base;
    for (u64 bits = (u64)exponent; bits != 0; bits >>= 1) {
        result *= bits & 1 ? square : 1;
        square *= square;
    }
    return (i64)result;
}

static inline f64 least(f64 a, f64 b)
{
    return a < b || isnan(a) || (a == b && signbit(a)) ? a : b;
}

static inline i64 to_i64(f64 a)
{
    return a >= 0x1p63 ? INT64_MAX : a >= -0x1p63 ? (i64)a : isnan(a) ? 0 : INT64_MIN;
}

static inline i32 to_i32(f64 a)
{
    return a >= 0x1p31 ? INT32_MAX : a >= -0x1p31 ? (i32)a : isnan(a) ? 0 : INT32_MIN;
}

/* X(opcode, operand lane, result lane, expression) */
#define COMPARISONS(X, T)    \
    X(EQ, T, i32, -(a == b)) \
    X(NE, T, i32, -(a != b)) \
    X(LT, T, i32, -(a < b))  \
    X(LE, T, i32, -(a <= b))

#define DIVISIONS(X, T)           \
    X(DIV, T, T, QUOTIENT(a, b))  \
    X(REM, T, T, REMAINDER(a, b)) \
    X(POW, T, T, power(a, b))

#define OPERATIONS(X)                                                \
    X(REM, f32, f32, fmodf(a, b))                                    \
    DIVISIONS(X, i32)                                                \
    COMPARISONS(X, f64)                                              \
    X(ADD, f64, f64, a + b)                                          \
    X(SUB, f64, f64, a - b)                                          \
    X(MUL, f64, f64, (a * b))                                        \
    X(DIV, f64, f64, a / b)                                          \
    X(REM, f64, f64, fmod(a, b))                                     \
    X(MIN, f64, f64, least(a, b))                                    \
    X(MAX, f64, f64, -least(-a, -b))                                 \
    X(NEG, f64, f64, -a)                                             \
    X(ABS, f64, f64, fabs(a))                                        \
    X(FMA, f64, f64, fma(a, b, c))                                   \
    X(SQRT, f64, f64, sqrt(a))                                       \
    X(FLOOR, f64, f64, floor(a))                                     \
    X(CEIL, f64, f64, ceil(a))                                       \
    X(ROUND, f64, f64, rint(a))                                      \
    X(TRUNCATE, f64, f64, trunc(a))                                  \
    X(ROUND_F16, f64, f64, nk_half_to_float(nk_half_from_double(a))) \
    COMPARISONS(X, i64)                                              \
    DIVISIONS(X, i64)                                                \
    X(ADD, i64, i64, (u64)a + (u64)b)                                \
    X(SUB, i64, i64, (u64)a - (u64)b)                                \
    X(MUL, i64, i64, (u64)a *(u64)b)                                 \
    X(MIN, i64, i64, a < b ? a : b)                                  \
    X(MAX, i64, i64, a > b ? a : b)                                  \
    X(NEG, i64, i64, 0 - (u64)a)                                     \
    X(ABS, i64, i64, a < 0 ? 0 - (u64)a : (u64)a)                    \
    X(AND, i64, i64, (a & b))                                        \
    X(OR, i64, i64, a | b)                                           \
    X(XOR, i64, i64, a ^ b)                                          \
    X(SHIFT_LEFT, i64, i64, (u64)b < 64 ? (u64)a << b : 0)           \
    X(SHIFT_RIGHT, i64, i64, a >> ((u64)b < 64 ? b : 63))            \
    X(SHIFT_RIGHT_LOGICAL, i64, i64, (u64)b < 64 ? (u64)a >> b : 0)  \
    X(WRAP, i64, i64, (a & UINT32_MAX))

/* X(from, to, expression) */
#define CONVERSIONS(X)     \
    X(f32, f64, a)         \
    X(f32, i64, to_i64(a)) \
    X(i32, f64, a)         \
    X(i32, i64, a)         \
    X(f64, f32, a)         \
    X(f64, i32, to_i32(a)) \
    X(f64, i64, to_i64(a)) \
    X(i64, f32, a)         \
    X(i64, i32, a)         \
    X(i64, f64, a)

#define DEFINE_OPERATION(opcode, T, R, expression) KERNEL(T##_##opcode, T, T, R, expression)
#define DEFINE_CONVERSION(T, R, expression) KERNEL(T##_to_##R, T, T, R, expression)
OPERATIONS(DEFINE_OPERATION)
CONVERSIONS(DEFINE_CONVERSION)
KERNEL(wide_select, i32, i64, i64, (b & a) | (c & ~(i64)a))
KERNEL(wide_copy, i64, i64, i64, a)

enum {
    LANE_f32 = NK_LANE_F32,
    LANE_i32 = NK_LANE_I32,
    LANE_f64 = NK_LANE_F64,
    LANE_i64 = NK_LANE_I64
};

nk_map_kernel NK_PER_ISA(nk_find_plain)(nk_opcode opcode, nk_lane result, nk_lane operand)
{
#define OPERATION(opcode, T, R, expression) [NK_##opcode][LANE_##T] = T##_##opcode,
#define CONVERSION(T, R, expression) [LANE_##T][LANE_##R] = T##_to_##R,
    static const nk_map_kernel operations[NK_OPCODE_COUNT][NK_LANE_COUNT] = {OPERATIONS(OPERATION)};
    static const nk_map_kernel conversions[NK_LANE_COUNT][NK_LANE_COUNT] = {
        CONVERSIONS(CONVERSION)};
    switch (opcode) {
    case NK_CONVERT:
        return conversions[operand][result];
    case NK_SELECT:
        return wide_select;
    case NK_BITCAST:
        return wide_copy;
    default:
        return operations[opcode][operand];
    }
}
