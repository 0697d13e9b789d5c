/* The opcodes on 32-bit lanes. */
#include "kernels/isa/elementwise_parts.h"
#include "kernels/lane_opcodes.h"

#define UNROLL 4
#define BLOCK (UNROLL * NK_LANES)

typedef float element_f32;
typedef int32_t element_i32;

#define APPLY(name, T, R, at)                                                             \
    nk_##R##_store(to + (at), name##_of(nk_##T##_load(a + (at)), nk_##T##_load(b + (at)), \
                                        nk_##T##_load(c + (at)), limits))

/* `expression` gives an R from the T vectors a, b and c, and from the `limits` of a storage. */
#define KERNEL(name, T, R, expression)                                                          \
    NK_INLINE nk_##R name##_of(nk_##T a, nk_##T b, nk_##T c, nk_limits limits)                  \
    {                                                                                           \
        (void)b, (void)c, (void)limits;                                                         \
        return expression;                                                                      \
    }                                                                                           \
    NK_MAP_KERNEL(name)                                                                         \
    {                                                                                           \
        element_##R *to = out;                                                                  \
        const element_##T *a = first->lanes, *b = second->lanes, *c = third->lanes;             \
        const int64_t steps[3] = {first->step, second->step, third->step};                      \
        const nk_limits limits = nk_limits_of((nk_storage)immediate);                           \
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

#define DEFINE(opcode, T, R, expression) KERNEL(T##_##opcode, T, R, expression)
NK_F32_OPCODES(DEFINE)
NK_I32_OPCODES(DEFINE)

static nk_map_kernel find(nk_opcode opcode, nk_lane result, nk_lane operand)
{
#define ENTRY(opcode, T, R, expression) [NK_##opcode] = T##_##opcode,
    static const nk_map_kernel for_f32[NK_OPCODE_COUNT] = {
        [NK_SELECT] = i32_SELECT, [NK_BITCAST] = i32_BITCAST, NK_F32_OPCODES(ENTRY)};
    static const nk_map_kernel for_i32[NK_OPCODE_COUNT] = {NK_I32_OPCODES(ENTRY)};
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
