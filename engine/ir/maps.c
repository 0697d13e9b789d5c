#include "ir/maps.h"

#include "ir/contents.h"
#include "ir/views.h"

static np_value *emit_map(np_builder *b, np_map_details details, neap_type type,
                          np_value **operands, int count)
{
    np_shape shape = operands[0]->shape;
    for (int i = 1; i < count; i++) {
        shape = np_shape_broadcast(b, &shape, &operands[i]->shape);
    }
    for (int i = 0; i < count; i++) {
        operands[i] = np_broadcast(b, operands[i], &shape);
    }
    return np_fold_contents(
        b, np_emit(b, NP_MAP, type, &shape, operands, count, &details, sizeof details));
}

static np_value *apply(np_builder *b, nk_opcode opcode, neap_type type, np_value **operands,
                       int count)
{
    return emit_map(b, (np_map_details){.opcode = opcode}, type, operands, count);
}

static np_value *retype_literal(np_builder *b, const np_value *x, neap_type type)
{
    const neap_tensor *exact = x->literal;
    size_t size = neap_type_size(type);
    char *data = np_region_allocate(b->region, (size_t)exact->count, size);
    for (int64_t i = 0; i < exact->count; i++) {
        const char *element = exact->data + i * neap_type_size(exact->spec.type);
        if (exact->spec.type == NEAP_F64) {
            np_element_set_float(data + i * size, type, np_element_float(element, NEAP_F64));
        } else {
            np_element_set_int(data + i * size, type, np_element_int(element, exact->spec.type));
        }
    }
    return np_constant(b, type, &x->shape, data);
}

np_value *np_cast(np_builder *b, np_value *x, neap_type type)
{
    return x->literal ? retype_literal(b, x, type) : np_convert(b, x, type, NP_ROUND_ZERO, false);
}

np_value *np_convert(np_builder *b, np_value *x, neap_type type, np_rounding rounding,
                     bool saturate)
{
    if (x->literal) {
        x = retype_literal(b, x, x->literal->spec.type);
    }
    if (x->type == type) {
        return x;
    }
    bool from_float = neap_type_is_float(x->type);
    np_map_details details = {.opcode = NK_CONVERT};
    if (np_type_is_integer(type)) {
        details.rounding = (int16_t)(from_float ? rounding : NP_ROUND_ZERO);
        details.saturate = (int16_t)(!from_float && saturate);
    }
    return emit_map(b, details, type, &x, 1);
}

np_value *np_floating(np_builder *b, np_value *x)
{
    return neap_type_is_float(x->type) ? x : np_cast(b, x, NEAP_F32);
}

np_value *np_bitcast(np_builder *b, np_value *x, neap_type type)
{
    x = np_cast(b, x, x->type);
    return x->type == type ? x : apply(b, NK_BITCAST, type, &x, 1);
}

static _Noreturn void refuse_type(np_builder *b, const char *wanted, const np_value *x)
{
    np_fail(b, NEAP_ERROR_TYPE, "expected %s, but got %s; cast it first", wanted,
            np_value_text(b, x));
}

np_value *np_unary(np_builder *b, nk_opcode opcode, np_value *x)
{
    x = np_cast(b, x, x->type);
    bool is_float = neap_type_is_float(x->type);
    if (opcode == NK_NEG && x->type == NEAP_BOOL) {
        refuse_type(b, "numbers", x);
    }
    if ((opcode == NK_ABS && !is_float && !np_type_is_signed(x->type)) ||
        (opcode >= NK_FLOOR && opcode <= NK_TRUNCATE && !is_float)) {
        return x;
    }
    if (opcode != NK_NEG && opcode != NK_ABS) {
        x = np_floating(b, x);
    }
    return apply(b, opcode, x->type, &x, 1);
}

/* Integers become f32 before they promote, so that a literal need not fit them. */
static void promote_to_float(np_builder *b, np_value **values, int count)
{
    neap_type type = np_common_type(values, count);
    for (int i = 0; i < count; i++) {
        values[i] = np_cast(b, values[i], np_fraction_type(type));
    }
}

static nk_opcode opcode_on_bool(np_builder *b, nk_opcode opcode, const np_value *x)
{
    switch (opcode) {
    case NK_ADD:
    case NK_MAX:
        return NK_OR;
    case NK_MUL:
    case NK_MIN:
        return NK_AND;
    default:
        if (opcode < NK_EQ || opcode > NK_XOR) {
            refuse_type(b, "numbers", x);
        }
        return opcode;
    }
}

np_value *np_binary(np_builder *b, nk_opcode opcode, np_value *x, np_value *y)
{
    np_value *operands[] = {x, y};
    (opcode == NK_ATAN2 ? promote_to_float : np_promote)(b, operands, 2);
    neap_type type = operands[0]->type;
    if (type == NEAP_BOOL) {
        opcode = opcode_on_bool(b, opcode, x);
    }
    if (opcode >= NK_AND && opcode <= NK_SHIFT_RIGHT_LOGICAL && neap_type_is_float(type)) {
        refuse_type(b, "integers", neap_type_is_float(x->type) ? x : y);
    }
    bool compares = opcode >= NK_EQ && opcode <= NK_LE;
    return apply(b, opcode, compares ? NEAP_BOOL : type, operands, 2);
}

np_value *np_div(np_builder *b, np_value *x, np_value *y)
{
    np_value *operands[] = {x, y};
    promote_to_float(b, operands, 2);
    return apply(b, NK_DIV, operands[0]->type, operands, 2);
}

np_value *np_fma(np_builder *b, np_value *x, np_value *y, np_value *z)
{
    np_value *operands[] = {x, y, z};
    promote_to_float(b, operands, 3);
    return apply(b, NK_FMA, operands[0]->type, operands, 3);
}

np_value *np_where(np_builder *b, np_value *condition, np_value *yes, np_value *no)
{
    np_value *operands[] = {np_cast(b, condition, NEAP_BOOL), yes, no};
    np_promote(b, operands + 1, 2);
    return apply(b, NK_SELECT, operands[1]->type, operands, 3);
}

np_value *np_not(np_builder *b, np_value *x)
{
    if (neap_type_is_float(x->type)) {
        refuse_type(b, "bool or integers", x);
    }
    double ones = np_type_is_signed(x->type) ? -1 : (double)np_type_highest(x->type);
    return np_binary(b, NK_XOR, np_cast(b, x, x->type), np_scalar(b, x->type, ones));
}

/* Where a truncated division left `remainder` on the wrong side of zero. */
static np_value *overshoots(np_builder *b, np_value *remainder, np_value *divisor)
{
    np_value *zero = np_scalar(b, divisor->type, 0);
    np_value *above = np_binary(b, NK_AND, np_binary(b, NK_LT, zero, remainder),
                                np_binary(b, NK_LT, divisor, zero));
    np_value *below = np_binary(b, NK_AND, np_binary(b, NK_LT, remainder, zero),
                                np_binary(b, NK_LT, zero, divisor));
    return np_binary(b, NK_OR, above, below);
}

static bool never_negative(np_builder *b, const np_value *x)
{
    if (!x->contents) {
        return !neap_type_is_float(x->type) && !np_type_is_signed(x->type);
    }
    for (int i = np_contents_count(x->type, &x->shape) - 1; i >= 0; i--) {
        if (np_dim_range(b, x->contents[i]).low < 0) {
            return false;
        }
    }
    return true;
}

np_value *np_floor_div(np_builder *b, np_value *x, np_value *y)
{
    np_value *pair[] = {x, y};
    np_promote(b, pair, 2);
    np_value *quotient = np_binary(b, NK_DIV, pair[0], pair[1]);
    if (neap_type_is_float(quotient->type)) {
        return np_unary(b, NK_FLOOR, quotient);
    }
    if (never_negative(b, pair[0]) && never_negative(b, pair[1])) {
        return quotient;
    }
    np_value *over = overshoots(b, np_binary(b, NK_REM, pair[0], pair[1]), pair[1]);
    return np_sub(b, quotient, np_cast(b, over, quotient->type));
}

np_value *np_floor_mod(np_builder *b, np_value *x, np_value *y)
{
    np_value *pair[] = {x, y};
    np_promote(b, pair, 2);
    np_value *remainder = np_binary(b, NK_REM, pair[0], pair[1]);
    if (never_negative(b, pair[0]) && never_negative(b, pair[1])) {
        return remainder;
    }
    return np_where(b, overshoots(b, remainder, pair[1]), np_add(b, remainder, pair[1]), remainder);
}

neap_type np_index_type(np_builder *b, np_dim count)
{
    return np_dim_range(b, count).high <= INT32_MAX ? NEAP_I32 : NEAP_I64;
}

np_value *np_check_index(np_builder *b, np_value *index, np_dim size)
{
    if (!np_type_is_integer(index->type)) {
        refuse_type(b, "integer indices", index);
    }
    neap_type type = np_index_type(b, size);
    bool wide = type == NEAP_I64 || index->type == NEAP_I64 || index->type == NEAP_U32;
    index = np_cast(b, index, wide ? NEAP_I64 : NEAP_I32);
    np_map_details details = {.opcode = NK_CHECK_INDEX, .bound = size};
    return np_cast(b, emit_map(b, details, index->type, &index, 1), type);
}

np_value *np_gather(np_builder *b, np_value *table, np_value *positions)
{
    if (!np_type_is_integer(positions->type)) {
        refuse_type(b, "integer indices", positions);
    }
    bool wide = positions->type == NEAP_I64 || positions->type == NEAP_U32;
    np_value *operands[] = {np_cast(b, table, table->type),
                            np_cast(b, positions, wide ? NEAP_I64 : NEAP_I32)};
    if (np_dim_is(np_shape_count(b, &table->shape), 0)) {
        /* Nothing can be read, but the checks on the positions must still run. */
        return np_cast(b, np_mul(b, operands[1], np_integer(b, 0)), table->type);
    }
    return np_fold_contents(
        b, np_emit(b, NP_GATHER, table->type, &positions->shape, operands, 2, NULL, 0));
}
