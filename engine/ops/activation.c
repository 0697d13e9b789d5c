#include "ops/elementwise.h"

#include <float.h>

/* Each formula takes x as f32 or f64. */
typedef np_value *formula(np_builder *b, np_call *call, np_value *x);

static np_value *coefficient(np_builder *b, np_call *call, const char *name, const np_value *x)
{
    return np_cast(b, np_operand(call, name), x->type);
}

static np_value *largest_finite(np_builder *b, const np_value *x, double sign)
{
    return np_scalar(b, x->type, sign * (x->type == NEAP_F64 ? DBL_MAX : FLT_MAX));
}

/* x * gate, for a gate that closes towards -inf, where the plain product would be NaN. */
static np_value *gated(np_builder *b, np_value *x, np_value *gate)
{
    return np_mul(b, np_binary(b, NK_MAX, x, largest_finite(b, x, -1)), gate);
}

static np_value *where_negative(np_builder *b, np_value *x, np_value *replacement)
{
    return np_where(b, np_binary(b, NK_LT, x, np_scalar(b, x->type, 0)), replacement, x);
}

static np_value *unit_ramp(np_builder *b, np_value *x, np_value *slope, np_value *offset)
{
    return np_clamp(b, np_add(b, np_mul(b, x, slope), offset), np_number(b, 0), np_number(b, 1));
}

static np_value *leaky_relu(np_builder *b, np_call *call, np_value *x)
{
    return where_negative(b, x, np_mul(b, x, coefficient(b, call, "alpha", x)));
}

static np_value *elu(np_builder *b, np_call *call, np_value *x)
{
    np_value *alpha = coefficient(b, call, "alpha", x);
    return where_negative(b, x, np_mul(b, np_unary(b, NK_EXPM1, x), alpha));
}

static np_value *selu(np_builder *b, np_call *call, np_value *x)
{
    np_value *gamma = coefficient(b, call, "gamma", x);
    return np_mul(b, elu(b, call, x), gamma);
}

static np_value *celu(np_builder *b, np_call *call, np_value *x)
{
    np_value *alpha = coefficient(b, call, "alpha", x);
    return where_negative(b, x, np_mul(b, np_unary(b, NK_EXPM1, np_div(b, x, alpha)), alpha));
}

static np_value *gelu(np_builder *b, np_call *call, np_value *x)
{
    const double root_half = 0.70710678118654752;
    const double root_8_over_pi = 1.59576912160573071;
    if (np_choice(call, "approximate") == 0) {
        np_value *erf = np_unary(b, NK_ERF, np_mul(b, x, np_number(b, root_half)));
        np_value *half = np_number(b, 0.5);
        return gated(b, x, np_fma(b, erf, half, half));
    }
    /* (1 + tanh(u)) / 2 is sigmoid(2u), which does not cancel for negative u. */
    np_value *factor = np_fma(b, np_mul(b, x, x), np_number(b, 0.044715 * root_8_over_pi),
                              np_number(b, root_8_over_pi));
    return gated(b, x, np_unary(b, NK_SIGMOID, np_mul(b, x, factor)));
}

static np_value *hard_sigmoid(np_builder *b, np_call *call, np_value *x)
{
    np_value *alpha = coefficient(b, call, "alpha", x);
    return unit_ramp(b, x, alpha, coefficient(b, call, "beta", x));
}

static np_value *hard_swish(np_builder *b, np_call *call, np_value *x)
{
    (void)call;
    return gated(b, x, unit_ramp(b, x, np_number(b, 1.0 / 6), np_number(b, 0.5)));
}

static np_value *swish(np_builder *b, np_call *call, np_value *x)
{
    return gated(b, x, np_unary(b, NK_SIGMOID, np_mul(b, x, coefficient(b, call, "alpha", x))));
}

static np_value *softplus(np_builder *b, np_call *call, np_value *x)
{
    (void)call;
    np_value *decay = np_unary(b, NK_DECAY, np_unary(b, NK_NEG, np_unary(b, NK_ABS, x)));
    return np_add(b, np_binary(b, NK_MAX, x, np_number(b, 0)), np_unary(b, NK_LOG1P, decay));
}

static np_value *softsign(np_builder *b, np_call *call, np_value *x)
{
    (void)call;
    np_value *finite = np_clamp(b, x, largest_finite(b, x, -1), largest_finite(b, x, 1));
    return np_div(b, finite, np_add(b, np_unary(b, NK_ABS, finite), np_number(b, 1)));
}

static np_value *mish(np_builder *b, np_call *call, np_value *x)
{
    return gated(b, x, np_unary(b, NK_TANH, softplus(b, call, x)));
}

static np_value *thresholded_relu(np_builder *b, np_call *call, np_value *x)
{
    np_value *passes = np_binary(b, NK_LT, coefficient(b, call, "alpha", x), x);
    return np_where(b, passes, x, np_number(b, 0));
}

static void yield_formula(np_builder *b, np_call *call, formula *apply)
{
    np_value *x = np_floating(b, np_operand(call, "x"));
    np_yield(call, np_cast(b, apply(b, call, np_without_f16(b, x)), x->type));
}

#define DEFINE_LOWERING(name)                              \
    static void lower_##name(np_builder *b, np_call *call) \
    {                                                      \
        yield_formula(b, call, name);                      \
    }
DEFINE_LOWERING(leaky_relu)
DEFINE_LOWERING(elu)
DEFINE_LOWERING(selu)
DEFINE_LOWERING(celu)
DEFINE_LOWERING(gelu)
DEFINE_LOWERING(hard_sigmoid)
DEFINE_LOWERING(hard_swish)
DEFINE_LOWERING(swish)
DEFINE_LOWERING(softplus)
DEFINE_LOWERING(softsign)
DEFINE_LOWERING(mish)
DEFINE_LOWERING(thresholded_relu)

static void lower_relu(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, np_binary(b, NK_MAX, x, np_scalar(b, x->type, 0)));
}

static void lower_prelu(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_yield(call, where_negative(b, x, np_mul(b, x, np_operand(call, "slope"))));
}

static void lower_dropout(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    if (np_bool(call, "training_mode") && np_float(call, "ratio") != 0) {
        np_fail(b, NEAP_ERROR_UNSUPPORTED,
                "training_mode is true and ratio is not 0, but Neap only runs inference");
    }
    np_yield(call, x);
    np_yield(call, np_broadcast(b, np_scalar(b, NEAP_BOOL, 1), &x->shape));
}

#define ALPHA(fallback, help) NP_OPERAND_OR("alpha", fallback, help)

static const np_op ops[] = {
    NP_UNARY_OP("sigmoid", NK_SIGMOID, "1 / (1 + exp(-x))."),
    {{"relu", "max(x, 0). NaN passes on."}, lower_relu, NP_PARAMETERS(NP_X)},
    {{"leaky_relu", "alpha * x below 0, and x elsewhere."},
     lower_leaky_relu,
     NP_PARAMETERS(NP_X, ALPHA("0.01", "The slope below 0."))},
    {{"prelu", "slope * x below 0, and x elsewhere."},
     lower_prelu,
     NP_PARAMETERS(NP_X, NP_OPERAND("slope", "The slopes below 0. They broadcast with x."))},
    {{"elu", "alpha * (exp(x) - 1) below 0, and x elsewhere."},
     lower_elu,
     NP_PARAMETERS(NP_X, ALPHA("1", "The depth below 0."))},
    {{"selu", "gamma * elu(x, alpha)."},
     lower_selu,
     NP_PARAMETERS(NP_X, ALPHA("1.6732632423543772", "The depth below 0, before scaling."),
                   NP_OPERAND_OR("gamma", "1.0507009873554805", "The scale."))},
    {{"celu", "alpha * (exp(x / alpha) - 1) below 0, and x elsewhere."},
     lower_celu,
     NP_PARAMETERS(NP_X, ALPHA("1", "The depth below 0."))},
    {{"gelu", "x times the standard normal distribution function of x."},
     lower_gelu,
     NP_PARAMETERS(NP_X, NP_CHOICE("approximate", "none|tanh", "none",
                                   "Whether to use the usual approximation by tanh."))},
    {{"hard_sigmoid", "clip(alpha * x + beta, 0, 1)."},
     lower_hard_sigmoid,
     NP_PARAMETERS(NP_X, ALPHA("0.2", "The slope."),
                   NP_OPERAND_OR("beta", "0.5", "The result at 0."))},
    {{"hard_swish", "x * clip(x / 6 + 0.5, 0, 1)."}, lower_hard_swish, NP_PARAMETERS(NP_X)},
    {{"swish", "x * sigmoid(alpha * x), also known as SiLU."},
     lower_swish,
     NP_PARAMETERS(NP_X, ALPHA("1", "The steepness of the gate."))},
    {{"softplus", "log(1 + exp(x)), without overflow."}, lower_softplus, NP_PARAMETERS(NP_X)},
    {{"softsign", "x / (1 + abs(x))."}, lower_softsign, NP_PARAMETERS(NP_X)},
    {{"mish", "x * tanh(softplus(x))."}, lower_mish, NP_PARAMETERS(NP_X)},
    {{"thresholded_relu", "x above alpha, and 0 elsewhere."},
     lower_thresholded_relu,
     NP_PARAMETERS(NP_X, ALPHA("1", "The threshold."))},
    {{"dropout", "Passes x on, with a mask that is all true, as in inference.", "y|mask"},
     lower_dropout,
     NP_PARAMETERS(NP_X, NP_FLOAT("ratio", "0.5", "The share that training would drop."),
                   NP_BOOL("training_mode", "false", "True is an error, unless ratio is 0."))},
};

NP_DEFINE_OPS(activation, ops);
