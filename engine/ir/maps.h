/* Elementwise values. Operands broadcast, and promote as in PyTorch. Narrow integers wrap and f16
 * rounds after each operation. Chains of these fuse, so compose them freely. */
#ifndef NP_IR_MAPS_H
#define NP_IR_MAPS_H

#include "ir/constants.h"

/* The type that the values promote to. */
neap_type np_common_type(np_value *const *values, int count);

/* Casts each of them to it. An integer literal that does not fit fails. */
void np_promote(np_builder *b, np_value **values, int count);

/* `cast` with its defaults, and in full. The result is never a literal. */
np_value *np_cast(np_builder *b, np_value *x, neap_type type);
np_value *np_convert(np_builder *b, np_value *x, neap_type type, np_rounding rounding,
                     bool saturate);

/* Leaves floats as they are, and casts anything else to f32. */
np_value *np_floating(np_builder *b, np_value *x);

/* The type of a fractional result, which is also what f16 rounds to at the end. */
static inline neap_type np_fraction_type(neap_type type)
{
    return neap_type_is_float(type) ? type : NEAP_F32;
}

/* The float type to compute in: f64 stays, and anything else becomes f32. */
static inline neap_type np_working_type(neap_type type)
{
    return type == NEAP_F64 ? NEAP_F64 : NEAP_F32;
}

static inline np_value *np_working_float(np_builder *b, np_value *x)
{
    return np_cast(b, x, np_working_type(x->type));
}

/* The same bits as the other type: f32 and i32, or f64 and i64. */
np_value *np_bitcast(np_builder *b, np_value *x, neap_type type);

/* The opcodes of kernels/opcodes.h, on element types:
 * - those for floats alone take integers as f32, but the four roundings leave integers unchanged;
 * - NK_DIV and NK_REM truncate integers;
 * - comparisons give bool; on bool, ADD and MAX are OR, MUL and MIN are AND, and SUB and NEG fail;
 * - SHIFT_RIGHT is arithmetic on signed types, and SHIFT_RIGHT_LOGICAL is for i32 and i64. */
np_value *np_unary(np_builder *b, nk_opcode opcode, np_value *x);
np_value *np_binary(np_builder *b, nk_opcode opcode, np_value *x, np_value *y);

/* x * y + z, rounded once. */
np_value *np_fma(np_builder *b, np_value *x, np_value *y, np_value *z);

/* A condition that is not bool counts as true where it is not 0. */
np_value *np_where(np_builder *b, np_value *condition, np_value *yes, np_value *no);

/* Logical for bool, bitwise for integers. */
np_value *np_not(np_builder *b, np_value *x);

/* As Lua's // and %. */
np_value *np_floor_div(np_builder *b, np_value *x, np_value *y);
np_value *np_floor_mod(np_builder *b, np_value *x, np_value *y);

/* The type for positions among `count` elements: i32 where that is enough, which is faster. */
neap_type np_index_type(np_builder *b, np_dim count);

/* Counts negative indices from the end, and makes the run fail on one outside the `size`. The
 * result has np_index_type(size). */
np_value *np_check_index(np_builder *b, np_value *index, np_dim size);

/* The elements of `table` at row-major `positions`, in the shape of `positions`. A position outside
 * the table is clamped, never reported: check the user's indices first. */
np_value *np_gather(np_builder *b, np_value *table, np_value *positions);

static inline np_value *np_add(np_builder *b, np_value *x, np_value *y)
{
    return np_binary(b, NK_ADD, x, y);
}

static inline np_value *np_sub(np_builder *b, np_value *x, np_value *y)
{
    return np_binary(b, NK_SUB, x, y);
}

static inline np_value *np_mul(np_builder *b, np_value *x, np_value *y)
{
    return np_binary(b, NK_MUL, x, y);
}

/* True division: integers give f32. */
np_value *np_div(np_builder *b, np_value *x, np_value *y);

static inline np_value *np_clamp(np_builder *b, np_value *x, np_value *low, np_value *high)
{
    np_value *raised = np_binary(b, NK_MAX, x, low);
    return np_binary(b, NK_MIN, raised, high);
}

#endif
