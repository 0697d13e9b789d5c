#include "kernels/opcodes.h"

static const struct {
    const char *name;
    int operands;
} opcodes[NK_OPCODE_COUNT] = {
#define DESCRIBE(opcode, name, operands) {#name, operands},
    NK_OPCODES(DESCRIBE)
#undef DESCRIBE
};

static const struct {
    nk_lane lane;
    int size;
} storages[NK_STORAGE_END] = {
    [NK_BOOL] = {NK_LANE_I32, 1}, [NK_U8] = {NK_LANE_I32, 1},  [NK_I8] = {NK_LANE_I32, 1},
    [NK_U16] = {NK_LANE_I32, 2},  [NK_I16] = {NK_LANE_I32, 2}, [NK_U32] = {NK_LANE_I64, 4},
    [NK_I32] = {NK_LANE_I32, 4},  [NK_I64] = {NK_LANE_I64, 8}, [NK_F16] = {NK_LANE_F32, 2},
    [NK_F32] = {NK_LANE_F32, 4},  [NK_F64] = {NK_LANE_F64, 8},
};

const char *nk_opcode_name(nk_opcode opcode)
{
    return opcodes[opcode].name;
}

int nk_opcode_operands(nk_opcode opcode)
{
    return opcodes[opcode].operands;
}

nk_lane nk_storage_lane(nk_storage storage)
{
    return storages[storage].lane;
}

int nk_storage_size(nk_storage storage)
{
    return storages[storage].size;
}
