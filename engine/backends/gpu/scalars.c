/* Types, constants and opcodes as expressions. */
#include "backends/gpu/kernel.h"

#include "base/element.h"

#include <string.h>

const char *np_kernel_type(neap_type type)
{
    return neap_type_name(type == NEAP_BOOL ? NEAP_U8 : type == NEAP_F16 ? NEAP_U16 : type);
}

const char *np_kernel_lane(nk_lane lane)
{
    static const char names[][4] = {"f32", "i32", "f64", "i64"};
    return names[lane];
}

const char *np_kernel_bits(np_kernel *k, nk_lane lane, int64_t bits)
{
    static const char opening[][16] = {"f32_bits((i32)", "((i32)", "f64_bits((i64)", "((i64)"};
    return NP_KERNEL_TEXT(k, "%s0x%llxU)", opening[lane], (unsigned long long)bits);
}

const char *np_kernel_constant(np_kernel *k, nk_lane lane, double number)
{
    static const neap_type types[] = {NEAP_F32, NEAP_I32, NEAP_F64, NEAP_I64};
    int64_t element = 0;
    np_element_set_float(&element, types[lane], number);
    return np_kernel_bits(k, lane,
                          np_element_int(&element, lane < NK_LANE_F64 ? NEAP_U32 : NEAP_I64));
}

/* A, B and C are the operands, T the lane, U its unsigned twin and N the opcode's name. */
static const char *pattern_of(nk_opcode opcode, nk_lane lane)
{
    const bool is_float = np_lane_is_float(lane);
    switch (opcode) {
    case NK_ADD:
        return is_float ? "(A + B)" : "(T)((U)A + (U)B)";
    case NK_SUB:
        return is_float ? "(A - B)" : "(T)((U)A - (U)B)";
    case NK_MUL:
        return is_float ? "(A * B)" : "(T)((U)A * (U)B)";
    case NK_NEG:
        return is_float ? "(-A)" : "(T)(0 - (U)A)";
    case NK_ABS:
        return is_float ? "fabs(A)" : "N_T(A)";
    case NK_DIV:
        return is_float ? "(A / B)" : "N_T(A, B)";
    case NK_REM:
        return is_float ? "fmod(A, B)" : "N_T(A, B)";
    case NK_POW:
    case NK_ATAN2:
        return is_float ? "N(A, B)" : "N_T(A, B)";
    case NK_EQ:
        return "(A == B ? -1 : 0)";
    case NK_NE:
        return "(A != B ? -1 : 0)";
    case NK_LT:
        return "(A < B ? -1 : 0)";
    case NK_LE:
        return "(A <= B ? -1 : 0)";
    case NK_SELECT:
        return "(A ? B : C)";
    case NK_AND:
        return "(A & B)";
    case NK_OR:
        return "(A | B)";
    case NK_XOR:
        return "(A ^ B)";
    case NK_FMA:
        return "fma(A, B, C)";
    case NK_ROUND:
        return "rint(A)";
    case NK_TRUNCATE:
        return "trunc(A)";
    case NK_ROUND_F16:
        return lane == NK_LANE_F32 ? "from_f16(to_f16(A))" : "(T)from_f16(f64_to_f16(A))";
    case NK_DECAY:
        return "exp(A)";
    case NK_SIGMOID:
        return "N_T(A)";
    default:
        return nk_opcode_operands(opcode) == 2 ? "N_T(A, B)" : "N(A)";
    }
}

const char *np_kernel_operation(np_kernel *k, nk_opcode opcode, nk_lane lane, const char *a,
                                const char *b, const char *c)
{
    static const char marks[] = "ABCTUN";
    const char *const meanings[] = {
        a, b, c, np_kernel_lane(lane), lane == NK_LANE_I64 ? "u64" : "u32", nk_opcode_name(opcode)};
    np_text text = {.region = k->sink->work};
    for (const char *at = pattern_of(opcode, lane); *at; at++) {
        const char *mark = strchr(marks, *at);
        const char *part = mark ? meanings[mark - marks] : at;
        const size_t brackets = mark && *at <= 'C';
        np_text_add(&text, "(", brackets);
        np_text_add(&text, part, mark ? strlen(part) : 1);
        np_text_add(&text, ")", brackets);
    }
    return text.chars;
}

const char *np_kernel_widened(np_kernel *k, neap_type type, const char *element)
{
    const char *lane = np_kernel_lane(nk_storage_lane((nk_storage)type));
    return type == NEAP_BOOL  ? NP_KERNEL_TEXT(k, "((%s) ? -1 : 0)", element)
           : type == NEAP_F16 ? NP_KERNEL_TEXT(k, "from_f16(%s)", element)
                              : NP_KERNEL_TEXT(k, "(%s)(%s)", lane, element);
}

const char *np_kernel_narrowed(np_kernel *k, neap_type type, const char *value)
{
    return type == NEAP_BOOL  ? NP_KERNEL_TEXT(k, "(u8)((%s) != 0)", value)
           : type == NEAP_F16 ? NP_KERNEL_TEXT(k, "to_f16(%s)", value)
                              : NP_KERNEL_TEXT(k, "(%s)(%s)", neap_type_name(type), value);
}
