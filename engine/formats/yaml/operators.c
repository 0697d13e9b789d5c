#include "formats/yaml/operators.h"

#include "base/checked.h"
#include "base/division.h"
#include "base/text.h"
#include "kernels/scalar_maths.h"
#include <math.h>
#include <string.h>

#define DEFINE_WRAPPING(name, expression)                \
    static double name##_floats(double x, double y)      \
    {                                                    \
        return expression;                               \
    }                                                    \
    static int64_t name##_integers(int64_t a, int64_t b) \
    {                                                    \
        uint64_t x = (uint64_t)a;                        \
        uint64_t y = (uint64_t)b;                        \
        return (int64_t)(expression);                    \
    }
DEFINE_WRAPPING(add, x + y)
DEFINE_WRAPPING(subtract, x - y)
DEFINE_WRAPPING(multiply, (x) * (y))
DEFINE_WRAPPING(negate, ((void)y, -x))

static double divide_floats(double a, double b)
{
    return a / b;
}

static double floor_divide_floats(double a, double b)
{
    return floor(a / b);
}

static double modulo_floats(double a, double b)
{
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* A divisor of 0 gives 0, as it does between tensors. */
static int64_t floor_divide_integers(int64_t a, int64_t b)
{
    if (b == 0 || b == -1) {
        return multiply_integers(a, b);
    }
    return np_floor_quotient(a, b);
}

static int64_t modulo_integers(int64_t a, int64_t b)
{
    return b == 0 ? 0 : subtract_integers(a, multiply_integers(floor_divide_integers(a, b), b));
}

static const np_operator operators[] = {
    {"+", "add", NP_BINDS_SUM, add_floats, add_integers},
    {"-", "sub", NP_BINDS_SUM, subtract_floats, subtract_integers},
    {"*", "mul", NP_BINDS_PRODUCT, multiply_floats, multiply_integers},
    {"/", "div", NP_BINDS_PRODUCT, divide_floats},
    {"//", "floor_div", NP_BINDS_PRODUCT, floor_divide_floats, floor_divide_integers},
    {"%", "mod", NP_BINDS_PRODUCT, modulo_floats, modulo_integers},
    {"^", "pow", NP_BINDS_POWER, nk_pow},
    {"-", "neg", NP_BINDS_UNARY, negate_floats, negate_integers},
    {"<", "lt", NP_BINDS_COMPARISON},
    {"<=", "le", NP_BINDS_COMPARISON},
    {">", "gt", NP_BINDS_COMPARISON},
    {">=", "ge", NP_BINDS_COMPARISON},
    {"==", "eq", NP_BINDS_COMPARISON},
    {"~=", "ne", NP_BINDS_COMPARISON},
    {"!=", "ne", NP_BINDS_COMPARISON},
    {"not", "logical_not", NP_BINDS_UNARY},
    {"and", "logical_and", NP_BINDS_AND},
    {"or", "logical_or", NP_BINDS_OR},
};

const np_operator *np_operator_find(const char *symbol, bool is_unary)
{
    for (size_t i = 0; i < NP_COUNT(operators); i++) {
        if ((operators[i].precedence == NP_BINDS_UNARY) == is_unary &&
            np_same_word(operators[i].symbol, symbol)) {
            return &operators[i];
        }
    }
    return NULL;
}

const np_operator *np_operator_of(const char *operation)
{
    for (size_t i = 0; i < NP_COUNT(operators); i++) {
        if (strcmp(operators[i].operation, operation) == 0) {
            return &operators[i];
        }
    }
    return NULL;
}

static bool as_float(neap_arg arg, double *number)
{
    if (arg.kind != NEAP_ARG_INT && arg.kind != NEAP_ARG_FLOAT) {
        return false;
    }
    *number = arg.kind == NEAP_ARG_INT ? (double)arg.as.integer : arg.as.number;
    return true;
}

neap_arg np_operator_fold(const np_operator *sign, neap_arg a, neap_arg b)
{
    if (sign->on_integers && a.kind == NEAP_ARG_INT && b.kind == NEAP_ARG_INT) {
        return neap_arg_int(sign->on_integers(a.as.integer, b.as.integer));
    }
    double x = 0;
    double y = 0;
    if (sign->on_floats && as_float(a, &x) && as_float(b, &y)) {
        return neap_arg_float(sign->on_floats(x, y));
    }
    return neap_arg_of(NEAP_ARG_NONE);
}
