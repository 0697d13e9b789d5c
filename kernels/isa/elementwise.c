/* The opcodes on 32-bit lanes. */
#include "kernels/isa/elementwise_parts.h"
#include "kernels/simd/vector.h"

#define UNROLL 4
#define BLOCK (UNROLL * NK_LANES)

typedef float element_f32;
typedef int32_t element_i32;

#define APPLY(name, T, R, at)                                                             \
    nk_##R##_store(to + (at), name##_of(nk_##T##_load(a + (at)), nk_##T##_load(b + (at)), \
                                        nk_##T##_load(c + (at)), limits))

/* `expression` gives an R from the T vectors a, b and c, and from the `limits` of a storage. */
#define KERNEL(name, T, R, expression)                                                          \
    NK_INLINE nk_##R name##_of(nk_##T a, nk_##T b, nk_##T c, struct limits limits)              \
    {                                                                                           \
        (void)b, (void)c, (void)limits;                                                         \
        return expression;                                                                      \
    }                                                                                           \
    NK_MAP_KERNEL(name)                                                                         \
    {                                                                                           \
        element_##R *to = out;                                                                  \
        const element_##T *a = first->lanes, *b = second->lanes, *c = third->lanes;             \
        const int64_t steps[3] = {first->step, second->step, third->step};                      \
        const struct limits limits = limits_of((nk_storage)immediate);                          \
        for (; count >= BLOCK; count -= BLOCK) {                                                \
            APPLY(name, T, R, 0);                                                               \
            APPLY(name, T, R, NK_LANES);                                                        \
            APPLY(name, T, R, 2 * NK_LANES);                                                    \
            APPLY(name, T, R, 3 * NK_LANES);                                                    \
            to += BLOCK, a += BLOCK * steps[0], b += BLOCK * steps[1], c += BLOCK * steps[2];   \
        }                                                                                       \
        int i = 0;                                                                              \
        for (; i + NK_LANES <= count; i += NK_LANES) {                                          \
            APPLY(name, T, R, i);                                                               \
        }                                                                                       \
        int n = (int)count - i;                                                                 \
        if (NK_LANES > 1 && n > 0) {                                                            \
            nk_##R last = name##_of(nk_##T##_load_part(a + i, n), nk_##T##_load_part(b + i, n), \
                                    nk_##T##_load_part(c + i, n), limits);                      \
            nk_##R##_store_part(to + i, last, n);                                               \
        }                                                                                       \
    }

struct limits {
    nk_i32 least, most;
};

NK_INLINE struct limits limits_of(nk_storage storage)
{
    return (struct limits){nk_i32_splat(nk_storage_least(storage)),
                           nk_i32_splat(nk_storage_most(storage))};
}

NK_INLINE nk_i32 wrapped(nk_i32 x, struct limits limits)
{
    nk_i32 range = nk_i32_sub(limits.most, limits.least);
    return nk_i32_add(nk_i32_and(nk_i32_sub(x, limits.least), range), limits.least);
}

NK_INLINE nk_f32 without_nan(nk_f32 x)
{
    return nk_f32_and(x, nk_f32_from_bits(nk_i32_from_mask(nk_f32_eq(x, x))));
}

NK_INLINE nk_f32 saturated(nk_f32 x, struct limits limits)
{
    nk_f32 raised = nk_f32_max_raw(without_nan(x), nk_f32_from_i32(limits.least));
    return nk_f32_min_raw(raised, nk_f32_from_i32(limits.most));
}

/* Too large a value converts to INT32_MIN, whose complement is INT32_MAX. */
NK_INLINE nk_i32 converted(nk_f32 x)
{
    nk_mask too_large = nk_f32_ge(x, nk_f32_splat(0x1p31F));
    return nk_i32_xor(nk_i32_truncate(without_nan(x)), nk_i32_from_mask(too_large));
}

NK_INLINE nk_f32 through_f16(nk_f32 x)
{
    uint16_t halves[NK_LANES];
    nk_f32_store_f16(halves, x);
    return nk_f32_load_f16(halves);
}

/* X(opcode, operand lane, result lane, expression) */
#define FOR_F32(X)                                                      \
    X(ADD, f32, f32, nk_f32_add(a, b))                                  \
    X(SUB, f32, f32, nk_f32_sub(a, b))                                  \
    X(MUL, f32, f32, nk_f32_mul(a, b))                                  \
    X(DIV, f32, f32, nk_f32_div(a, b))                                  \
    X(MIN, f32, f32, nk_f32_min(a, b))                                  \
    X(MAX, f32, f32, nk_f32_max(a, b))                                  \
    X(NEG, f32, f32, nk_f32_neg(a))                                     \
    X(ABS, f32, f32, nk_f32_abs(a))                                     \
    X(FMA, f32, f32, nk_f32_fma(a, b, c))                               \
    X(SQRT, f32, f32, nk_f32_sqrt(a))                                   \
    X(FLOOR, f32, f32, nk_f32_floor(a))                                 \
    X(CEIL, f32, f32, nk_f32_ceil(a))                                   \
    X(ROUND, f32, f32, nk_f32_round(a))                                 \
    X(TRUNCATE, f32, f32, nk_f32_truncate(a))                           \
    X(ROUND_F16, f32, f32, through_f16(a))                              \
    X(EQ, f32, i32, nk_i32_from_mask(nk_f32_eq(a, b)))                  \
    X(NE, f32, i32, nk_i32_from_mask(nk_f32_ne(a, b)))                  \
    X(LT, f32, i32, nk_i32_from_mask(nk_f32_lt(a, b)))                  \
    X(LE, f32, i32, nk_i32_from_mask(nk_f32_le(a, b)))                  \
    X(CONVERT, f32, i32, converted(a))                                  \
    X(NARROW_TRUNCATE, f32, i32, nk_i32_truncate(saturated(a, limits))) \
    X(NARROW_NEAREST, f32, i32, nk_i32_nearest(saturated(a, limits)))

#define FOR_I32(X)                                                         \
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
    X(WRAP, i32, i32, wrapped(a, limits))                                  \
    X(CONVERT, i32, f32, nk_f32_from_i32(a))                               \
    X(BITCAST, i32, i32, a)

#define DEFINE(opcode, T, R, expression) KERNEL(T##_##opcode, T, R, expression)
FOR_F32(DEFINE)
FOR_I32(DEFINE)

static nk_map_kernel find(nk_opcode opcode, nk_lane result, nk_lane operand)
{
#define ENTRY(opcode, T, R, expression) [NK_##opcode] = T##_##opcode,
    static const nk_map_kernel for_f32[NK_OPCODE_COUNT] = {
        [NK_SELECT] = i32_SELECT, [NK_BITCAST] = i32_BITCAST, FOR_F32(ENTRY)};
    static const nk_map_kernel for_i32[NK_OPCODE_COUNT] = {FOR_I32(ENTRY)};
    nk_map_kernel kernel = (operand == NK_LANE_F32 ? for_f32 : for_i32)[opcode];
    if (kernel && nk_lane_size(result) == 4 && nk_lane_size(operand) == 4) {
        return kernel;
    }
    return NK_PER_ISA(nk_find_plain)(opcode, result, operand);
}

const nk_elementwise NK_PER_ISA(nk_elementwise) = {
    .find = find,
    .memory = &NK_PER_ISA(nk_tile_memory),
    .positions = &NK_PER_ISA(nk_tile_positions),
    .uniform_bytes = 4 * BLOCK > 64 ? 4 * BLOCK : 64,
};
