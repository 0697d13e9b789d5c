/* The nodes of the opcodes that compute. Most come from the interpreter's own source, recorded. */
#define NK_RECORDER "backends/cpu/jit/recorder.h"

#include "backends/cpu/jit/call_out.h"
#include "kernels/lane_opcodes.h"
#include "kernels/maths/branch_free.h"

/* Against a constant that is not NaN, one instruction passes NaN on if the constant comes first. It
 * only gets the zeros wrong where the constant is the zero that should win. */
static bool limit_by_constant(nk_opcode opcode, nk_f32 x, nk_f32 limit, nk_f32 *result)
{
    int32_t bits = 0;
    if (!np_jit_is_splat(limit.graph, limit.node, &bits) || (bits & INT32_MAX) > 0x7F800000) {
        return false;
    }
    if (opcode == NK_MIN) {
        *result = nk_f32_min_raw(limit, x);
        *result = bits == INT32_MIN ? nk_f32_or(*result, limit) : *result;
    } else {
        *result = nk_f32_max_raw(limit, x);
        *result = bits == 0 ? nk_f32_abs(*result) : *result;
    }
    return true;
}

static nk_i32 half_of(nk_i32 x, int half)
{
    np_x86_op extract = np_jit_is_wide(x.graph) ? NP_X86_EXTRACT_256 : NP_X86_EXTRACT_128;
    return np_record_one(NP_X86_F64_FROM_I32, half ? np_record_one(extract, x, 1) : x, 0);
}

/* Doubles divide 32-bit integers exactly, and their conversion wraps the one quotient that is too
 * large. A divisor of 0 gives INT32_MIN. */
static nk_i32 quotient(nk_i32 a, nk_i32 b)
{
    int halves[2];
    for (int half = 0; half < 2; half++) {
        nk_f32 dividend = half_of(a, half);
        nk_f32 ratio = np_record_two(NP_X86_F64_DIV, dividend, half_of(b, half));
        halves[half] = np_record_one(NP_X86_F64_TRUNCATE, ratio, 0).node;
    }
    np_x86_op insert = np_jit_is_wide(a.graph) ? NP_X86_INSERT_256 : NP_X86_INSERT_128;
    return (nk_i32){a.graph, NP_NODE(a.graph, insert, {halves[0], halves[1]}, 1)};
}

static nk_i32 divide(nk_opcode opcode, nk_i32 a, nk_i32 b)
{
    int32_t divisor = 0;
    nk_i32 result = quotient(a, b);
    if (opcode == NK_REM) {
        result = nk_i32_sub(a, nk_i32_mul(result, b));
    }
    if (np_jit_is_splat(b.graph, b.node, &divisor) && divisor != 0) {
        return result;
    }
    return nk_i32_select(nk_i32_eq(b, nk_i32_zero()), nk_i32_zero(), result);
}

static int check_index(const np_instruction *check, nk_i32 index)
{
    int32_t size = (int32_t)check->immediate;
    nk_i32 counted =
        nk_i32_add(index, nk_i32_and(nk_i32_shift_right(index, 31), nk_i32_splat(size)));
    nk_i32 beyond = nk_i32_from_mask(nk_i32_gt(counted, nk_i32_splat(size - 1)));
    nk_i32 outside = nk_i32_or(nk_i32_shift_right(counted, 31), beyond);
    return np_jit_call_fault(index.graph, check, index.node, outside.node,
                             nk_i32_and_not(counted, outside).node);
}

static nk_f32 for_any_angle(nk_opcode opcode, nk_f32 moderate, nk_f32 x)
{
    x.node =
        np_jit_call_maths(x.graph, opcode, x.node, nk_f32_is_huge_angle(x).node, moderate.node);
    return x;
}

NK_UNARY(f32, sin, for_any_angle(NK_SIN, nk_f32_sin_moderate(a), a))
NK_UNARY(f32, cos, for_any_angle(NK_COS, nk_f32_cos_moderate(a), a))
NK_UNARY(f32, tan, for_any_angle(NK_TAN, nk_f32_tan_moderate(a), a))

#define EXPRESSION(opcode, T, R, expression) \
    case NK_##opcode:                        \
        return (expression).node;
#define FUNCTION(opcode, name, operands) EXPRESSION(opcode, f32, f32, nk_f32_##name(a))

static int on_f32(const np_instruction *instruction, nk_f32 a, nk_f32 b, nk_f32 c)
{
    nk_limits limits = nk_limits_of((nk_storage)instruction->immediate);
    switch (instruction->opcode) {
        NK_F32_OPCODES(EXPRESSION)
        NK_UNARY_MATHS(FUNCTION)
    case NK_POW:
        return nk_f32_pow(a, b).node;
    case NK_ATAN2:
        return nk_f32_atan2(a, b).node;
    default:
        return np_jit_call_kernel(a.graph, instruction, a.node, b.node);
    }
}

static int on_i32(const np_instruction *instruction, nk_i32 a, nk_i32 b, nk_i32 c)
{
    nk_limits limits = nk_limits_of((nk_storage)instruction->immediate);
    switch (instruction->opcode) {
        NK_I32_OPCODES(EXPRESSION)
    case NK_DIV:
    case NK_REM:
        return divide(instruction->opcode, a, b).node;
    case NK_CHECK_INDEX:
        return check_index(instruction, a);
    default:
        return np_jit_call_kernel(a.graph, instruction, a.node, b.node);
    }
}

/* Something shorter than the interpreter's form, or 0. */
static int shortcut(const np_instruction *instruction, np_recorded a, np_recorded b, np_recorded c)
{
    nk_opcode opcode = instruction->opcode;
    bool is_unsigned = instruction->immediate == NK_U8 || instruction->immediate == NK_U16;
    nk_limits limits = nk_limits_of((nk_storage)instruction->immediate);
    np_recorded result = {0};
    if (opcode == NK_SELECT) {
        result = nk_i32_select(a, b, c);
    } else if (opcode == NK_BITCAST) {
        result = a;
    } else if ((opcode == NK_MIN || opcode == NK_MAX) && instruction->lane == NK_LANE_F32) {
        if (!limit_by_constant(opcode, a, b, &result)) {
            limit_by_constant(opcode, b, a, &result);
        }
    } else if (opcode == NK_WRAP && is_unsigned) {
        result = nk_i32_and(a, limits.range);
    } else if ((opcode == NK_NARROW_NEAREST || opcode == NK_NARROW_TRUNCATE) && is_unsigned) {
        nk_f32 within = nk_f32_min_raw(nk_f32_max_raw(a, limits.lowest), limits.highest);
        result = opcode == NK_NARROW_NEAREST ? nk_i32_nearest(within) : nk_i32_truncate(within);
    }
    return result.node;
}

int np_jit_compute(np_jit_graph *g, const np_instruction *instruction, const int operands[3])
{
    np_recorded a = {g, operands[0]};
    np_recorded b = {g, operands[1]};
    np_recorded c = {g, operands[2]};
    int node = shortcut(instruction, a, b, c);
    if (node != 0) {
        return node;
    }
    bool on_floats = g->program->instructions[instruction->operands[0]].lane == NK_LANE_F32;
    return on_floats ? on_f32(instruction, a, b, c) : on_i32(instruction, a, b, c);
}
