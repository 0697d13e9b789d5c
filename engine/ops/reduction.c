#include "ops/registry.h"

#include "ir/reduce.h"

#include <math.h>

/* The first four are the reductions of the primitive. */
enum { MEAN = NP_REDUCE_MAX + 1, L1, L2, SUM_SQUARE, LOG_SUM, LOG_SUM_EXP };

static np_value *log_sum_exp(np_builder *b, np_value *x, unsigned axes, bool keep)
{
    /* Shifting by the largest element keeps exp finite, unless that element is infinite itself. */
    np_value *largest = np_reduce(b, NP_REDUCE_MAX, x, axes, true);
    np_value *finite = np_binary(b, NK_LT, np_unary(b, NK_ABS, largest), np_number(b, INFINITY));
    np_value *shift = np_where(b, finite, largest, np_number(b, 0));
    np_value *sum =
        np_reduce(b, NP_REDUCE_SUM, np_unary(b, NK_EXP, np_sub(b, x, shift)), axes, keep);
    return np_add(b, np_unary(b, NK_LOG, sum), np_reshape(b, shift, &sum->shape));
}

static np_value *reduce_widened(np_builder *b, int variant, np_value *x, unsigned axes, bool keep)
{
    if (variant == LOG_SUM_EXP) {
        return log_sum_exp(b, x, axes, keep);
    }
    np_value *terms = variant == L1        ? np_unary(b, NK_ABS, x)
                      : variant == LOG_SUM ? x
                                           : np_mul(b, x, x);
    np_value *sum = np_reduce(b, NP_REDUCE_SUM, terms, axes, keep);
    return variant == L2        ? np_unary(b, NK_SQRT, sum)
           : variant == LOG_SUM ? np_unary(b, NK_LOG, sum)
                                : sum;
}

static void lower_reduction(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    int variant = call->op->variant;
    bool keep = np_bool(call, "keepdims");
    unsigned axes = np_axes(call, "axes", x->shape.rank);
    if (axes == 0 && !np_bool(call, "noop_with_empty_axes")) {
        axes = (1U << x->shape.rank) - 1;
    }
    if (variant <= MEAN) {
        np_yield(call, variant == MEAN ? np_mean(b, x, axes, keep)
                                       : np_reduce(b, (np_reduction)variant, x, axes, keep));
        return;
    }
    bool stays_integer = !neap_type_is_float(x->type) && (variant == L1 || variant == SUM_SQUARE);
    neap_type working = stays_integer ? NEAP_I64 : np_working_type(x->type);
    np_value *result = reduce_widened(b, variant, np_cast(b, x, working), axes, keep);
    np_yield(call, x->type == NEAP_F16 ? np_cast(b, result, NEAP_F16) : result);
}

static const neap_parameter parameters[] = {
    NP_OPERAND("x", "The values."),
    NP_INTS("axes", NP_OPTIONAL, "The axes to reduce; all of them if there are none."),
    NP_BOOL("keepdims", "false", "Keeps the reduced axes, with size 1."),
    NP_BOOL("noop_with_empty_axes", "false", "Reduces no axis, not all, if there are no `axes`."),
    {0}};

#define REDUCTION(name, variant, help)                     \
    {                                                      \
        {name, help}, lower_reduction, parameters, variant \
    }

static const np_op ops[] = {
    REDUCTION("sum", NP_REDUCE_SUM, "Adds up pairwise. Integers give i64."),
    REDUCTION("mean", MEAN, "The arithmetic mean. Integers give f32."),
    REDUCTION("reduce_prod", NP_REDUCE_PRODUCT, "The product. Integers give i64."),
    REDUCTION("reduce_min", NP_REDUCE_MIN, "The least element, or NaN if there is one."),
    REDUCTION("reduce_max", NP_REDUCE_MAX, "The greatest element, or NaN if there is one."),
    REDUCTION("reduce_sum", NP_REDUCE_SUM, "ONNX's name for `sum`."),
    REDUCTION("reduce_mean", MEAN, "ONNX's name for `mean`."),
    REDUCTION("reduce_l1", L1, "The sum of absolute values. Integers give i64."),
    REDUCTION("reduce_l2", L2, "The square root of the sum of squares."),
    REDUCTION("reduce_sum_square", SUM_SQUARE, "The sum of squares. Integers give i64."),
    REDUCTION("reduce_log_sum", LOG_SUM, "The logarithm of the sum."),
    REDUCTION("reduce_log_sum_exp", LOG_SUM_EXP,
              "The logarithm of the sum of exponentials, without overflow."),
};

NP_DEFINE_OPS(reduction, ops);
