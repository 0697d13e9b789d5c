/* The parts of one instruction set's nk_elementwise. */
#ifndef NK_ISA_ELEMENTWISE_PARTS_H
#define NK_ISA_ELEMENTWISE_PARTS_H

#include "kernels/elementwise.h"
#include "kernels/kernels.h"

#define NK_MAP_KERNEL(name)                                                        \
    static void name(void *out, const nk_operand *first, const nk_operand *second, \
                     const nk_operand *third, int64_t count, int64_t immediate)

/* The kernels that are written in plain C, since the vector interface has nothing for them. */
nk_map_kernel NK_PER_ISA(nk_find_plain)(nk_opcode opcode, nk_lane result, nk_lane operand);

nk_map_kernel NK_PER_ISA(nk_find_pair)(nk_pair_step first, nk_pair_step second);

extern const nk_tile_memory NK_PER_ISA(nk_tile_memory);
extern const nk_tile_positions NK_PER_ISA(nk_tile_positions);

#endif
