#include "ops/registry.h"

#include "ir/reduce.h"

#include <inttypes.h>

enum { SOFTMAX, LOG_SOFTMAX };

static void yield_like(np_call *call, np_value *result, const np_value *x)
{
    np_yield(call, x->type == NEAP_F16 ? np_cast(call->builder, result, NEAP_F16) : result);
}

static unsigned axes_from(int first, int rank)
{
    return (1U << rank) - (1U << first);
}

static void lower_softmax(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    unsigned axis = 1U << np_axis(call, "axis", x->shape.rank);
    np_value *wide = np_working_float(b, x);
    np_value *shifted = np_sub(b, wide, np_reduce(b, NP_REDUCE_MAX, wide, axis, true));
    np_value *powers = np_unary(b, NK_DECAY, shifted);
    np_value *total = np_reduce(b, NP_REDUCE_SUM, powers, axis, true);
    yield_like(call,
               call->op->variant == LOG_SOFTMAX
                   ? np_sub(b, shifted, np_unary(b, NK_LOG, total))
                   : np_mul(b, powers, np_div(b, np_number(b, 1), total)),
               x);
}

static np_value *inverse_root(np_builder *b, np_call *call, np_value *variance)
{
    np_value *padded = np_add(b, variance, np_number(b, np_float(call, "epsilon")));
    return np_div(b, np_number(b, 1), np_unary(b, NK_SQRT, padded));
}

typedef struct standardized {
    np_value *values, *mean, *variance, *inverse_deviation;
} standardized;

static standardized standardize(np_builder *b, np_call *call, np_value *x, unsigned axes)
{
    standardized s = {.mean = np_mean(b, x, axes, true)};
    np_value *centred = np_sub(b, x, s.mean);
    s.variance = np_mean(b, np_mul(b, centred, centred), axes, true);
    s.inverse_deviation = inverse_root(b, call, s.variance);
    /* Subtracting again is cheaper than keeping the centred values. */
    s.values = np_mul(b, np_add(b, x, np_unary(b, NK_NEG, s.mean)), s.inverse_deviation);
    return s;
}

static np_value *scale_and_shift(np_builder *b, np_value *x, np_value *scale, np_value *bias)
{
    if (scale) {
        x = np_mul(b, x, np_broadcast(b, np_cast(b, scale, x->type), &x->shape));
    }
    return bias ? np_add(b, x, np_broadcast(b, np_cast(b, bias, x->type), &x->shape)) : x;
}

/* An operand with one value per channel, shaped to broadcast along axis 1 of x. */
static np_value *per_channel(np_builder *b, np_call *call, const char *name, const np_value *x)
{
    np_value *values = np_operand(call, name);
    if (!values) {
        return NULL;
    }
    np_dim channels = x->shape.rank > 1 ? x->shape.dims[1] : np_dim_of(1);
    if (values->shape.rank != 1 || np_dim_surely_differ(b, values->shape.dims[0], channels)) {
        np_fail(b, NEAP_ERROR_SHAPE, "'%s' must hold one value per channel of %s, but is %s", name,
                np_value_text(b, x), np_value_text(b, values));
    }
    np_shape shape = {1, {channels}};
    while (shape.rank < x->shape.rank - 1) {
        np_shape_append(b, &shape, np_dim_of(1));
    }
    return np_reshape(b, np_cast(b, values, x->type), &shape);
}

static np_value *running(np_builder *b, np_call *call, const char *name, np_value *current)
{
    np_value *old = np_operand(call, name);
    if (!current) {
        return old;
    }
    double momentum = np_float(call, "momentum");
    np_value *kept = np_mul(b, np_cast(b, old, current->type), np_number(b, momentum));
    np_value *added = np_mul(b, np_reshape(b, current, &old->shape), np_number(b, 1 - momentum));
    return np_cast(b, np_add(b, kept, added), np_floating(b, old)->type);
}

static void lower_batch(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_expect_rank(b, x, "x", 1, NEAP_MAX_RANK);
    np_value *wide = np_working_float(b, x);
    np_value *mean = per_channel(b, call, "mean", wide);
    np_value *variance = per_channel(b, call, "variance", wide);
    standardized batch = {0};
    if (np_bool(call, "training_mode")) {
        batch = standardize(b, call, wide, axes_from(0, x->shape.rank) & ~2U);
        mean = batch.mean;
        variance = batch.variance;
    }
    np_value *factor =
        np_mul(b, per_channel(b, call, "scale", wide), inverse_root(b, call, variance));
    np_value *bias = per_channel(b, call, "bias", wide);
    yield_like(call, np_add(b, np_mul(b, np_sub(b, wide, mean), factor), bias), x);
    np_yield(call, running(b, call, "mean", batch.mean));
    np_yield(call, running(b, call, "variance", batch.variance));
}

static void yield_per_channel(np_builder *b, np_call *call, np_value *normal, const np_value *x)
{
    yield_like(call,
               scale_and_shift(b, normal, per_channel(b, call, "scale", normal),
                               per_channel(b, call, "bias", normal)),
               x);
}

static void lower_instance(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_expect_rank(b, x, "x", 3, NEAP_MAX_RANK);
    yield_per_channel(
        b, call, standardize(b, call, np_working_float(b, x), axes_from(2, x->shape.rank)).values,
        x);
}

static void lower_group(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_expect_rank(b, x, "x", 2, NEAP_MAX_RANK);
    int64_t groups = np_int(call, "num_groups");
    int64_t channels = np_dim_fixed(b, x->shape.dims[1]);
    if (groups < 1 || channels % groups != 0) {
        np_fail(b, NEAP_ERROR_SHAPE, "the channels of %s do not divide into %" PRId64 " groups",
                np_value_text(b, x), groups);
    }
    np_dim members =
        np_dim_mul(b, np_dim_of(channels / groups), np_shape_span(b, &x->shape, 2, x->shape.rank));
    np_value *grouped = np_reshape(b, np_working_float(b, x),
                                   &(np_shape){3, {x->shape.dims[0], np_dim_of(groups), members}});
    yield_per_channel(b, call,
                      np_reshape(b, standardize(b, call, grouped, 1U << 2).values, &x->shape), x);
}

static void lower_layer(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    unsigned axes = axes_from(np_axis(call, "axis", x->shape.rank), x->shape.rank);
    standardized s = standardize(b, call, np_working_float(b, x), axes);
    yield_like(
        call, scale_and_shift(b, s.values, np_operand(call, "scale"), np_operand(call, "bias")), x);
    np_yield(call, s.mean);
    np_yield(call, s.inverse_deviation);
}

static void lower_rms(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    unsigned axes = axes_from(np_axis(call, "axis", x->shape.rank), x->shape.rank);
    np_value *wide = np_working_float(b, x);
    np_value *factor = inverse_root(b, call, np_mean(b, np_mul(b, wide, wide), axes, true));
    yield_like(call, scale_and_shift(b, np_mul(b, wide, factor), np_operand(call, "scale"), NULL),
               x);
}

#define VALUES NP_OPERAND("x", "The values.")
#define CHANNELS_FIRST NP_OPERAND("x", "The values, as [N, C, ...].")
#define SCALE NP_OPERAND_OR("scale", NP_OPTIONAL, "Multiplies the normalised values.")
#define BIAS NP_OPERAND_OR("bias", NP_OPTIONAL, "Is added last.")
#define FIRST_AXIS NP_INT("axis", "-1", "The first of the trailing axes to normalise over.")
#define EPSILON NP_FLOAT("epsilon", "1e-5", "Is added to the variance.")

static const neap_parameter along_axis[] = {
    VALUES, NP_INT("axis", "-1", "The axis to sum over."), {0}};

static const np_op ops[] = {
    {{"softmax", "Exponentials that sum to 1 along an axis."}, lower_softmax, along_axis, SOFTMAX},
    {{"log_softmax", "The logarithm of `softmax`, without underflow."},
     lower_softmax,
     along_axis,
     LOG_SOFTMAX},
    {{"batch_normalization", "Normalises each channel with given statistics.",
      "y|running_mean|running_var"},
     lower_batch,
     NP_PARAMETERS(
         CHANNELS_FIRST, NP_OPERAND("scale", "One factor per channel."),
         NP_OPERAND("bias", "One offset per channel."),
         NP_OPERAND("mean", "The mean of each channel."),
         NP_OPERAND("variance", "The variance of each channel."), EPSILON,
         NP_FLOAT("momentum", "0.9", "The share of the old statistics in the running ones."),
         NP_BOOL("training_mode", "false", "Uses the batch's own statistics."))},
    {{"instance_normalization", "Normalises each channel of each item by its own statistics."},
     lower_instance,
     NP_PARAMETERS(CHANNELS_FIRST, SCALE, BIAS, EPSILON)},
    {{"group_normalization", "Normalises groups of channels; `scale` and `bias` are per channel."},
     lower_group,
     NP_PARAMETERS(CHANNELS_FIRST, SCALE, BIAS,
                   NP_INT("num_groups", NP_REQUIRED, "The number of groups."), EPSILON)},
    {{"layer_normalization", "Gives the trailing axes a mean of 0 and a variance of 1.",
      "y|mean|inv_std_dev"},
     lower_layer,
     NP_PARAMETERS(VALUES, SCALE, BIAS, FIRST_AXIS, EPSILON)},
    {{"rms_normalization", "Divides the trailing axes by their root mean square."},
     lower_rms,
     NP_PARAMETERS(VALUES, SCALE, FIRST_AXIS, EPSILON)},
};

NP_DEFINE_OPS(normalization, ops);
