#include "ir/assembler.h"

#include "base/element.h"

#include <string.h>

static nk_lane lane_of(neap_type type)
{
    return nk_storage_lane((nk_storage)type);
}

static int append(np_assembler *a, np_instruction made)
{
    int64_t key[] = {made.opcode | (int64_t)made.lane << 8 | (int64_t)made.stream << 16,
                     made.operands[0] | (int64_t)made.operands[1] << 20 |
                         (int64_t)made.operands[2] << 40,
                     made.immediate};
    void **place = np_table_place(&a->known, a->region, key, sizeof key);
    if (!*place) {
        for (int i = 0; i < nk_opcode_operands(made.opcode); i++) {
            made.varies = made.varies || a->instructions.items[made.operands[i]].varies;
        }
        made.origin = a->origin;
        *place = np_region_copy(a->region, &(int){(int)a->instructions.count}, sizeof(int));
        NP_PUSH(a->region, &a->instructions, made);
    }
    return *(int *)*place;
}

static int unary(np_assembler *a, nk_opcode opcode, nk_lane lane, int x, int64_t immediate)
{
    return append(a, (np_instruction){opcode, lane, {x}, .immediate = immediate});
}

static int binary(np_assembler *a, nk_opcode opcode, nk_lane lane, int x, int y)
{
    return append(a, (np_instruction){opcode, lane, {x, y}});
}

static int bits(np_assembler *a, nk_lane lane, int64_t immediate)
{
    bool narrow = lane == NK_LANE_F32 || lane == NK_LANE_I32;
    return unary(a, NK_CONSTANT, lane, 0, narrow ? (int64_t)(uint32_t)immediate : immediate);
}

int np_assemble_constant(np_assembler *a, neap_type type, const void *element)
{
    if (type == NEAP_F16) {
        float wide = (float)np_element_float(element, type);
        return bits(a, NK_LANE_F32, np_element_int(&wide, NEAP_I32));
    }
    neap_type same_bits = type == NEAP_F32 ? NEAP_I32 : type == NEAP_F64 ? NEAP_I64 : type;
    int64_t integer = np_element_int(element, same_bits);
    return bits(a, lane_of(type), type == NEAP_BOOL ? -integer : integer);
}

int np_assemble_access(np_assembler *a, nk_opcode opcode, int stream, int channel, int operand)
{
    const np_stream *walked = &a->streams.items[stream];
    return append(a, (np_instruction){opcode,
                                      nk_storage_lane(walked->storage),
                                      {nk_opcode_operands(opcode) ? operand : 0},
                                      stream,
                                      channel,
                                      .varies = walked->column_stride != 0});
}

static int change_lane(np_assembler *a, int x, nk_lane lane)
{
    return a->instructions.items[x].lane == lane ? x : unary(a, NK_CONVERT, lane, x, 0);
}

/* Brings a lane's value back into the range or precision of a narrower type. */
static int narrow(np_assembler *a, int x, neap_type type)
{
    if (type == NEAP_F16) {
        return unary(a, NK_ROUND_F16, a->instructions.items[x].lane, x, 0);
    }
    return type >= NEAP_U8 && type <= NEAP_U32 ? unary(a, NK_WRAP, lane_of(type), x, type) : x;
}

static int saturate(np_assembler *a, int x, neap_type from, neap_type to)
{
    nk_lane lane = lane_of(from);
    if (np_type_lowest(to) > np_type_lowest(from)) {
        x = binary(a, NK_MAX, lane, x, bits(a, lane, np_type_lowest(to)));
    }
    if (np_type_highest(to) < np_type_highest(from)) {
        x = binary(a, NK_MIN, lane, x, bits(a, lane, np_type_highest(to)));
    }
    return x;
}

static int float_to_integer(np_assembler *a, int x, neap_type to, np_rounding rounding)
{
    static const nk_opcode rounders[] = {NK_TRUNCATE, NK_ROUND, NK_FLOOR, NK_CEIL};
    nk_lane lane = a->instructions.items[x].lane;
    bool narrows = lane == NK_LANE_F32 && to <= NEAP_I16;
    if (narrows && rounding == NP_ROUND_NEAREST) {
        return unary(a, NK_NARROW_NEAREST, NK_LANE_I32, x, to);
    }
    if (rounding != NP_ROUND_ZERO) {
        x = unary(a, rounders[rounding], lane, x, 0);
    }
    if (narrows) {
        return unary(a, NK_NARROW_TRUNCATE, NK_LANE_I32, x, to);
    }
    neap_type wide = lane_of(to) == NK_LANE_I64 ? NEAP_I64 : NEAP_I32;
    return saturate(a, change_lane(a, x, lane_of(to)), wide, to);
}

static int convert(np_assembler *a, int x, neap_type from, neap_type to, const np_map_details *how)
{
    if (to == NEAP_BOOL) {
        return binary(a, NK_NE, NK_LANE_I32, x, bits(a, lane_of(from), 0));
    }
    if (from == NEAP_BOOL) {
        x = binary(a, NK_AND, NK_LANE_I32, x, bits(a, NK_LANE_I32, 1));
    }
    if (neap_type_is_float(to)) {
        x = neap_type_is_float(from) ? x : change_lane(a, x, lane_of(to));
        return change_lane(a, narrow(a, x, to), lane_of(to));
    }
    if (neap_type_is_float(from)) {
        return float_to_integer(a, x, to, (np_rounding)how->rounding);
    }
    if (how->saturate || (np_type_lowest(to) <= np_type_lowest(from) &&
                          np_type_highest(to) >= np_type_highest(from))) {
        return change_lane(a, saturate(a, x, from, to), lane_of(to));
    }
    return narrow(a, change_lane(a, x, lane_of(to)), to);
}

static bool stays_in_range(nk_opcode opcode, neap_type type)
{
    return opcode == NK_MIN || opcode == NK_MAX || opcode == NK_REM || opcode == NK_SHIFT_RIGHT ||
           (opcode >= NK_SELECT && opcode <= NK_XOR) ||
           (type == NEAP_F16 && (opcode == NK_NEG || opcode == NK_ABS));
}

/* Per-channel constants such as [1, -1, 1] leave many operations with nothing to do. */
static int unchanged_operand(const np_assembler *a, nk_opcode opcode, const int *operands)
{
    enum { F32_ONE = 0x3f800000 };
    if (opcode == NK_SELECT && operands[1] == operands[2]) {
        return operands[1];
    }
    for (int i = 0; opcode == NK_MUL && !a->flushes_denormals && i < 2; i++) {
        const np_instruction *factor = &a->instructions.items[operands[i]];
        if (factor->opcode == NK_CONSTANT && factor->lane == NK_LANE_F32 &&
            factor->immediate == F32_ONE) {
            return operands[1 - i];
        }
    }
    return -1;
}

int np_assemble_map(np_assembler *a, const np_value *map, const int *operands)
{
    const np_map_details *details = map->details;
    nk_opcode opcode = (nk_opcode)details->opcode;
    neap_type from = map->operands[0]->type;
    if (opcode == NK_CONVERT) {
        return convert(a, operands[0], from, map->type, details);
    }
    /* True is the mask -1, so masks order the other way round. */
    if (from == NEAP_BOOL && (opcode == NK_LT || opcode == NK_LE)) {
        return binary(a, opcode, NK_LANE_I32, operands[1], operands[0]);
    }
    int same = unchanged_operand(a, opcode, operands);
    if (same >= 0) {
        return same;
    }
    np_instruction made = {opcode, lane_of(map->type), .immediate = details->bound.code};
    memcpy(made.operands, operands, map->operand_count * sizeof *operands);
    int result = append(a, made);
    return stays_in_range(opcode, map->type) ? result : narrow(a, result, map->type);
}

np_program np_assemble_finish(np_assembler *a, np_region *region, int *kept_streams)
{
    int count = (int)a->instructions.count;
    int *renumbered = NP_NEW(a->region, int, count);
    for (int i = count - 1; i >= 0; i--) {
        const np_instruction *at = &a->instructions.items[i];
        renumbered[i] |= at->opcode == NK_STORE;
        for (int k = 0; renumbered[i] && k < nk_opcode_operands(at->opcode); k++) {
            renumbered[at->operands[k]] = 1;
        }
    }
    np_instruction *instructions = NP_NEW(region, np_instruction, count);
    np_stream *streams = NP_NEW(region, np_stream, a->streams.count);
    int *stream_after = NP_NEW(a->region, int, a->streams.count); /* from 1 */
    np_program program = {instructions, 0, streams, 0};
    for (int i = 0; i < count; i++) {
        if (!renumbered[i]) {
            continue;
        }
        np_instruction kept = a->instructions.items[i];
        for (int k = 0; k < nk_opcode_operands(kept.opcode); k++) {
            kept.operands[k] = renumbered[kept.operands[k]];
        }
        if (np_has_stream(kept.opcode)) {
            if (!stream_after[kept.stream]) {
                streams[program.stream_count] = a->streams.items[kept.stream];
                kept_streams[program.stream_count] = kept.stream;
                stream_after[kept.stream] = ++program.stream_count;
            }
            kept.stream = stream_after[kept.stream] - 1;
        }
        renumbered[i] = program.instruction_count;
        instructions[program.instruction_count++] = kept;
    }
    return program;
}
