#include "ops/elementwise.h"

static const np_op ops[] = {
    NP_UNARY_OP("floor", NK_FLOOR, "Rounds down to a whole number."),
    NP_UNARY_OP("ceil", NK_CEIL, "Rounds up to a whole number."),
    NP_UNARY_OP("round", NK_ROUND, "Rounds to the nearest whole number, with ties to even."),
    NP_UNARY_OP("trunc", NK_TRUNCATE, "Rounds towards zero, to a whole number."),
    NP_UNARY_OP("sqrt", NK_SQRT, "The square root."),
    NP_UNARY_OP("exp", NK_EXP, "e to the power x."),
    NP_UNARY_OP("expm1", NK_EXPM1, "exp(x) - 1, which stays accurate near 0."),
    NP_UNARY_OP("log", NK_LOG, "The natural logarithm."),
    NP_UNARY_OP("log1p", NK_LOG1P, "log(1 + x), which stays accurate near 0."),
    NP_UNARY_OP("erf", NK_ERF, "The error function."),
    NP_UNARY_OP("sin", NK_SIN, "The sine of an angle in radians."),
    NP_UNARY_OP("cos", NK_COS, "The cosine of an angle in radians."),
    NP_UNARY_OP("tan", NK_TAN, "The tangent of an angle in radians."),
    NP_UNARY_OP("asin", NK_ASIN, "The inverse sine, in radians."),
    NP_UNARY_OP("acos", NK_ACOS, "The inverse cosine, in radians."),
    NP_UNARY_OP("atan", NK_ATAN, "The inverse tangent, in radians."),
    NP_UNARY_OP("sinh", NK_SINH, "The hyperbolic sine."),
    NP_UNARY_OP("cosh", NK_COSH, "The hyperbolic cosine."),
    NP_UNARY_OP("tanh", NK_TANH, "The hyperbolic tangent."),
    NP_UNARY_OP("asinh", NK_ASINH, "The inverse hyperbolic sine."),
    NP_UNARY_OP("acosh", NK_ACOSH, "The inverse hyperbolic cosine."),
    NP_UNARY_OP("atanh", NK_ATANH, "The inverse hyperbolic tangent."),
};

NP_DEFINE_OPS(maths, ops);
