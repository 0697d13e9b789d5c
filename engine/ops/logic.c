#include "ops/elementwise.h"

#include <math.h>

static void lower_swapped(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, np_binary(b, (nk_opcode)call->op->variant, np_operand(call, "y"), x));
}

static void lower_where(np_builder *b, np_call *call)
{
    np_value *condition = np_operand(call, "condition");
    np_value *x = np_operand(call, "x");
    np_yield(call, np_where(b, condition, x, np_operand(call, "y")));
}

static np_value *truth(np_builder *b, np_call *call, const char *name)
{
    return np_cast(b, np_operand(call, name), NEAP_BOOL);
}

static void lower_logical(np_builder *b, np_call *call)
{
    np_value *x = truth(b, call, "x");
    np_yield(call, np_binary(b, (nk_opcode)call->op->variant, x, truth(b, call, "y")));
}

static void lower_logical_not(np_builder *b, np_call *call)
{
    np_yield(call, np_not(b, truth(b, call, "x")));
}

static void lower_is_nan(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, np_binary(b, NK_NE, x, x));
}

static void lower_is_inf(np_builder *b, np_call *call)
{
    np_value *x = np_floating(b, np_operand(call, "x"));
    bool negative = np_bool(call, "detect_negative");
    bool positive = np_bool(call, "detect_positive");
    if (!negative && !positive) {
        np_yield(call, np_broadcast(b, np_scalar(b, NEAP_BOOL, 0), &x->shape));
        return;
    }
    if (negative) {
        x = np_unary(b, positive ? NK_ABS : NK_NEG, x);
    }
    np_yield(call, np_binary(b, NK_EQ, x, np_number(b, INFINITY)));
}

static np_value *bits(np_builder *b, np_call *call, const char *name)
{
    np_value *x = np_operand(call, name);
    if (neap_type_is_float(x->type)) {
        np_fail(b, NEAP_ERROR_TYPE, "%s must hold integers, but is %s", name, np_value_text(b, x));
    }
    return x;
}

static void lower_bitwise(np_builder *b, np_call *call)
{
    np_value *x = bits(b, call, "x");
    np_yield(call, np_binary(b, (nk_opcode)call->op->variant, x, bits(b, call, "y")));
}

static void lower_bitwise_not(np_builder *b, np_call *call)
{
    np_yield(call, np_not(b, bits(b, call, "x")));
}

static void lower_bit_shift(np_builder *b, np_call *call)
{
    nk_opcode opcode = np_choice(call, "direction") == 0 ? NK_SHIFT_LEFT : NK_SHIFT_RIGHT;
    np_value *x = bits(b, call, "x");
    np_yield(call, np_binary(b, opcode, x, bits(b, call, "y")));
}

static const np_op ops[] = {
    NP_BINARY_OP("lt", NK_LT, "x < y, as bool."),
    NP_BINARY_OP("le", NK_LE, "x <= y, as bool."),
    {{"gt", "x > y, as bool."}, lower_swapped, NP_PARAMETERS(NP_X_AND_Y), NK_LT, true},
    {{"ge", "x >= y, as bool."}, lower_swapped, NP_PARAMETERS(NP_X_AND_Y), NK_LE, true},
    NP_BINARY_OP("eq", NK_EQ, "x == y, as bool. NaN equals nothing."),
    NP_BINARY_OP("ne", NK_NE, "x ~= y, as bool. NaN differs from everything."),
    {{"where", "Takes x where the condition holds, and y elsewhere. All three broadcast."},
     lower_where,
     NP_PARAMETERS(NP_OPERAND("condition", "Holds where it is true, or not 0."),
                   NP_OPERAND("x", "The result where it holds."),
                   NP_OPERAND("y", "The result where it does not."))},
    {{"logical_and", "Whether both are true. A number is true unless it is 0."},
     lower_logical,
     NP_PARAMETERS(NP_X_AND_Y),
     NK_AND},
    {{"logical_or", "Whether either is true. A number is true unless it is 0."},
     lower_logical,
     NP_PARAMETERS(NP_X_AND_Y),
     NK_OR},
    {{"logical_xor", "Whether exactly one is true. A number is true unless it is 0."},
     lower_logical,
     NP_PARAMETERS(NP_X_AND_Y),
     NK_XOR},
    {{"logical_not", "Whether x is false, or 0."}, lower_logical_not, NP_PARAMETERS(NP_X)},
    {{"is_nan", "Whether x is NaN."}, lower_is_nan, NP_PARAMETERS(NP_X)},
    {{"is_inf", "Whether x is infinite."},
     lower_is_inf,
     NP_PARAMETERS(NP_X, NP_BOOL("detect_negative", "true", "Whether -inf counts."),
                   NP_BOOL("detect_positive", "true", "Whether +inf counts."))},
    {{"bitwise_and", "The bits that are set in both integers."},
     lower_bitwise,
     NP_PARAMETERS(NP_X_AND_Y),
     NK_AND},
    {{"bitwise_or", "The bits that are set in either integer."},
     lower_bitwise,
     NP_PARAMETERS(NP_X_AND_Y),
     NK_OR},
    {{"bitwise_xor", "The bits that are set in exactly one of two integers."},
     lower_bitwise,
     NP_PARAMETERS(NP_X_AND_Y),
     NK_XOR},
    {{"bitwise_not", "Flips every bit of an integer."}, lower_bitwise_not, NP_PARAMETERS(NP_X)},
    {{"bit_shift", "Shifts an integer. A count outside its width shifts every bit out."},
     lower_bit_shift,
     NP_PARAMETERS(NP_X, NP_OPERAND("y", "The count of bits."),
                   NP_CHOICE("direction", "left|right", NP_REQUIRED,
                             "A shift to the right keeps the sign of a signed type."))},
};

NP_DEFINE_OPS(logic, ops);
