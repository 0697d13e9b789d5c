#include "ops/elementwise.h"

#include <math.h>

static void lower_div(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, np_div(b, x, np_operand(call, "y")));
}

static void lower_floor_div(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, np_floor_div(b, x, np_operand(call, "y")));
}

static void lower_trunc_div(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, np_unary(b, NK_TRUNCATE, np_binary(b, NK_DIV, x, np_operand(call, "y"))));
}

static void lower_mod(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *y = np_operand(call, "y");
    np_yield(call, np_bool(call, "fmod") ? np_binary(b, NK_REM, x, y) : np_floor_mod(b, x, y));
}

/* x to the power 0.5, which unlike a square root is +0 at -0 and +inf at -inf. */
static np_value *half_power(np_builder *b, np_value *x)
{
    np_value *root = np_unary(b, NK_ABS, np_unary(b, NK_SQRT, x));
    return np_where(b, np_binary(b, NK_EQ, x, np_number(b, -INFINITY)), np_number(b, INFINITY),
                    root);
}

/* NULL unless a few correctly rounded steps give the power, special values included. */
static np_value *cheap_power(np_builder *b, np_value *x, double exponent)
{
    if (exponent == 1) {
        return x;
    }
    if (exponent == 2 || exponent == 3 || exponent == 4) {
        np_value *square = np_mul(b, x, x);
        return exponent == 2 ? square : np_mul(b, square, exponent == 3 ? x : square);
    }
    if (!neap_type_is_float(x->type)) {
        return NULL;
    }
    if (exponent == 0.5) {
        return half_power(b, x);
    }
    if (exponent == -1 || exponent == -0.5) {
        return np_div(b, np_number(b, 1), exponent == -1 ? x : half_power(b, x));
    }
    return NULL;
}

/* A ranged size as an exponent has its range cut, so that it is a number where that is cheap. */
static np_value *settled_exponent(np_builder *b, np_value *y)
{
    if (!b->dims->is_ranged || !y->contents || y->kind == NP_CONSTANT || y->most_elements != 1 ||
        np_dim_less(b, np_dim_of(4), *y->contents) || np_dim_less(b, *y->contents, np_dim_of(-1))) {
        return y;
    }
    return np_broadcast(b, np_scalar(b, y->type, (double)np_dim_fixed(b, *y->contents)), &y->shape);
}

static void lower_pow(np_builder *b, np_call *call)
{
    np_value *pair[] = {np_operand(call, "x"), settled_exponent(b, np_operand(call, "y"))};
    double exponent = 0;
    bool uniform = np_is_uniform(pair[1], &exponent);
    np_promote(b, pair, 2);
    np_value *cheap = uniform ? cheap_power(b, np_without_f16(b, pair[0]), exponent) : NULL;
    if (!cheap) {
        np_yield(call, np_binary(b, NK_POW, pair[0], pair[1]));
        return;
    }
    np_shape shape = np_shape_broadcast(b, &pair[0]->shape, &pair[1]->shape);
    np_yield(call, np_broadcast(b, np_cast(b, cheap, pair[0]->type), &shape));
}

static void lower_sign(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *zero = np_scalar(b, x->type, 0);
    np_value *sign = np_where(b, np_binary(b, NK_LT, zero, x), np_scalar(b, x->type, 1), x);
    if (neap_type_is_float(x->type) || np_type_is_signed(x->type)) {
        sign = np_where(b, np_binary(b, NK_LT, x, zero), np_scalar(b, x->type, -1), sign);
    }
    np_yield(call, sign);
}

static void lower_reciprocal(np_builder *b, np_call *call)
{
    np_yield(call, np_div(b, np_number(b, 1), np_floating(b, np_operand(call, "x"))));
}

static void lower_clip(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *low = np_operand(call, "min");
    np_value *high = np_operand(call, "max");
    x = low ? np_binary(b, NK_MAX, x, low) : x;
    np_yield(call, high ? np_binary(b, NK_MIN, x, high) : x);
}

static np_value *fold(np_builder *b, nk_opcode opcode, np_value_list parts)
{
    np_value *result = np_without_f16(b, parts.items[0]);
    for (int i = 1; i < parts.count; i++) {
        result = np_binary(b, opcode, result, np_without_f16(b, parts.items[i]));
    }
    return result;
}

static void lower_fold(np_builder *b, np_call *call)
{
    np_value_list parts = np_operands(call, "x");
    np_promote(b, parts.items, parts.count);
    np_yield(call, np_cast(b, fold(b, (nk_opcode)call->op->variant, parts), parts.items[0]->type));
}

static void lower_mean_n(np_builder *b, np_call *call)
{
    np_value_list parts = np_operands(call, "x");
    np_promote(b, parts.items, parts.count);
    for (int i = 0; i < parts.count; i++) {
        parts.items[i] = np_floating(b, parts.items[i]);
    }
    np_value *mean = np_div(b, fold(b, NK_ADD, parts), np_number(b, parts.count));
    np_yield(call, np_cast(b, mean, parts.items[0]->type));
}

static void yield_converted(np_builder *b, np_call *call, neap_type type)
{
    np_value *x = np_operand(call, "x");
    np_rounding rounding = (np_rounding)np_choice(call, "rounding");
    np_yield(call, np_convert(b, x, type, rounding, np_bool(call, "saturate")));
}

static void lower_cast(np_builder *b, np_call *call)
{
    yield_converted(b, call, np_type(call, "type"));
}

static void lower_cast_like(np_builder *b, np_call *call)
{
    yield_converted(b, call, np_operand(call, "like")->type);
}

static void lower_identity(np_builder *b, np_call *call)
{
    (void)b;
    np_yield(call, np_operand(call, "x"));
}

#define LIST_OF_X NP_PARAMETERS(NP_OPERANDS("x", "One or more values, which broadcast together."))
#define CONVERSION                                                             \
    NP_CHOICE("rounding", "zero|nearest|down|up", "zero",                      \
              "How a float becomes an integer. Nearest rounds ties to even."), \
        NP_BOOL("saturate", "false", "Whether an integer that does not fit clamps, or wraps.")

static const np_op ops[] = {
    NP_BINARY_OP("add", NK_ADD, "x + y. Integers wrap."),
    NP_BINARY_OP("sub", NK_SUB, "x - y. Integers wrap."),
    NP_BINARY_OP("mul", NK_MUL, "x * y. Integers wrap."),
    {{"div", "x / y. Integers give f32."}, lower_div, NP_PARAMETERS(NP_X_AND_Y), 0, true},
    {{"floor_div", "x // y: the quotient, rounded down. An integer divisor of 0 gives 0."},
     lower_floor_div,
     NP_PARAMETERS(NP_X_AND_Y),
     0,
     true},
    {{"trunc_div", "The quotient, rounded towards zero. An integer divisor of 0 gives 0."},
     lower_trunc_div,
     NP_PARAMETERS(NP_X_AND_Y),
     0,
     true},
    {{"mod", "x % y: the remainder, with the sign of y. An integer divisor of 0 gives 0."},
     lower_mod,
     NP_PARAMETERS(NP_X_AND_Y, NP_BOOL("fmod", "false", "Takes the sign of x instead, as in C.")),
     0,
     true},
    {{"pow", "x ^ y. An integer to a negative power is rounded towards zero."},
     lower_pow,
     NP_PARAMETERS(NP_X_AND_Y)},
    NP_UNARY_OP("neg", NK_NEG, "-x."),
    NP_UNARY_OP("abs", NK_ABS, "The absolute value."),
    {{"sign", "-1, 0 or 1. NaN stays NaN."}, lower_sign, NP_PARAMETERS(NP_X)},
    {{"reciprocal", "1 / x. Integers give f32."}, lower_reciprocal, NP_PARAMETERS(NP_X)},
    NP_BINARY_OP("min", NK_MIN, "The smaller of each pair. NaN passes on, and -0 is below +0."),
    NP_BINARY_OP("max", NK_MAX, "The larger of each pair. NaN passes on, and -0 is below +0."),
    {{"clip", "Limits values to a range. NaN passes on."},
     lower_clip,
     NP_PARAMETERS(NP_X, NP_OPERAND_OR("min", NP_OPTIONAL, "The lowest result."),
                   NP_OPERAND_OR("max", NP_OPTIONAL, "The highest result. It wins over min.")),
     0,
     true},
    {{"add_n", "Adds a list of values, element by element."}, lower_fold, LIST_OF_X, NK_ADD},
    {{"mean_n", "Averages a list of values, element by element. Integers give f32."},
     lower_mean_n,
     LIST_OF_X},
    {{"min_n", "The smallest of a list of values, element by element."},
     lower_fold,
     LIST_OF_X,
     NK_MIN},
    {{"max_n", "The largest of a list of values, element by element."},
     lower_fold,
     LIST_OF_X,
     NK_MAX},
    {{"cast", "Converts to another type. A float saturates into an integer, and NaN gives 0."},
     lower_cast,
     NP_PARAMETERS(NP_X, NP_TYPE("type", NP_REQUIRED, "The result's type."), CONVERSION)},
    {{"cast_like", "Casts to the type of another value."},
     lower_cast_like,
     NP_PARAMETERS(NP_X, NP_OPERAND("like", "The value whose type the result takes."), CONVERSION)},
    {{"identity", "Passes x on unchanged."}, lower_identity, NP_PARAMETERS(NP_X)},
};

NP_DEFINE_OPS(arithmetic, ops);
