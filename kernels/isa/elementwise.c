/* The opcodes on 32-bit lanes. */
#include "kernels/isa/elementwise_loop.h"

#define DEFINE(opcode, T, R, expression) NK_LANE_KERNEL(T##_##opcode, T, R, expression)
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
    .find_pair = NK_PER_ISA(nk_find_pair),
    .memory = &NK_PER_ISA(nk_tile_memory),
    .positions = &NK_PER_ISA(nk_tile_positions),
    .uniform_bytes = 4 * NK_BLOCK > 64 ? 4 * NK_BLOCK : 64,
};
