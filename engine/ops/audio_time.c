/* Moving a signal in time: delay lines, and changes of rate. */
#include "ops/audio.h"

#include "base/division.h"
#include "graph/graph.h"
#include "kernels/audio.h"
#include "kernels/scalar_maths.h"

#include <math.h>

enum { LONGEST_LINE = 1 << 28, GREATEST_RATIO = 1024, HALF_WIDTH = 48, MOST_PHASES = 512 };

/* Whether an argument is a constant, or a short formula of constants. */
static bool is_fixed(const neap_arg *arg, int depth)
{
    const np_node *node = arg->kind == NEAP_ARG_VALUE ? arg->as.value->node : NULL;
    if (!node || node->kind == NP_NODE_CONSTANT) {
        return arg->kind != NEAP_ARG_LIST;
    }
    bool fixed = node->kind == NP_NODE_OPERATION && !node->op->keeps_state && depth > 0;
    for (size_t i = 0; fixed && node->op->parameters[i].name; i++) {
        fixed = is_fixed(&node->args[i], depth - 1);
    }
    return fixed;
}

/* The most that a constant or a param with a limit can be, and otherwise infinity. */
static double bound_of(np_call *call, const char *name)
{
    const neap_arg arg = np_argument(call, name);
    if (!is_fixed(&arg, 6)) {
        const np_node *node = arg.as.value->node;
        return node->kind == NP_NODE_PARAM ? node->graph->ports[NEAP_PARAMS].items[node->port]->max
                                           : INFINITY;
    }
    np_float_list times = np_floats(call, name);
    double most = 0;
    for (int i = 0; i < times.count; i++) {
        most = times.items[i] > most ? times.items[i] : most;
    }
    return most;
}

static void lower_delay(np_builder *b, np_call *call)
{
    np_value *signal = np_operand(call, "x"), *feedback = np_operand(call, "feedback");
    if (np_given(call, "time") == np_given(call, "frames")) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "give either time, in seconds, or frames");
    }
    const char *name = np_given(call, "time") ? "time" : "frames";
    const double rate = np_given(call, "time") ? np_rate_of(b, call) : 1;
    const double most = np_given(call, "max") ? np_float(call, "max") : bound_of(call, name);
    if (most == INFINITY && !np_given(call, "max")) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "%s can change, so give the most that it can be as max",
                name);
    }
    np_expect_within(b, call, name, 0, most * (1 + 0x1p-23), true, "from 0 to max");
    np_expect_within(b, call, "feedback", -1, 1, true, "from -1 to 1");
    if (!(most >= 0 && most * rate <= LONGEST_LINE)) {
        np_fail(b, NEAP_ERROR_LIMIT, "the longest delay must be from 0 to 2^28 frames");
    }
    np_delay_details details = {rate, np_delay_snap(most * rate)};
    details.longest = feedback && details.longest < 1 ? 1 : details.longest;

    np_value *x = np_as_frames(b, np_working_float(b, signal));
    np_shape line = {2, {np_dim_of((int64_t)details.longest + 1), x->shape.dims[1]}};
    np_value *operands[4] = {x, np_history(b, x->type, &line)};
    operands[2] = np_control_for(b, np_operand(call, name), name, &signal->shape);
    operands[3] = feedback ? np_control_for(b, feedback, "feedback", &signal->shape) : NULL;
    np_shape shape = {3, {np_dim_of(feedback ? 2 : 1), x->shape.dims[0], x->shape.dims[1]}};
    np_value *lines =
        np_emit(b, NP_DELAY, x->type, &shape, operands, feedback ? 4 : 3, &details, sizeof details);
    np_update(b, operands[1], feedback ? np_pick(b, lines, 0, np_dim_of(1)) : x);
    np_yield(call, np_as_signal(b, np_pick(b, lines, 0, np_dim_of(0)), signal));
}

/* The Bessel function I0 of the root of `square`. */
static double bessel(double square)
{
    double sum = 1, term = 1;
    for (int k = 1; term > sum * 1e-17; k++) {
        term *= square / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

/* A sinc in Kaiser's window, at a distance in frames of the lower rate. The band in which it falls
 * ends at half that rate. */
static double response(double distance)
{
    const double beta = 10, cutoff = 0.466, outwards = distance / HALF_WIDTH;
    const double angle = 2 * NK_PI * cutoff * distance;
    if (fabs(outwards) >= 1) {
        return 0;
    }
    return (angle == 0 ? 1 : nk_sin(angle) / angle) *
           bessel(beta * beta * (1 - outwards * outwards));
}

/* Each row sums to 1, so that a constant signal stays as it is. */
static np_value *phase_table(np_builder *b, np_polyphase_details ratio, int64_t taps)
{
    const int64_t faster = np_most(ratio.up, ratio.down);
    const int64_t phases = np_least(ratio.up, np_ceil_div(MOST_PHASES * ratio.up, faster));
    const int64_t centre = taps / 2 - 1;
    void *data;
    np_shape shape = {2, {np_dim_of(phases + 1), np_dim_of(taps)}};
    np_value *table = np_new_constant(b, NEAP_F64, &shape, &data);
    for (int64_t phase = 0; b->planner && phase <= phases; phase++) {
        double *row = (double *)data + phase * taps, sum = 0;
        for (int64_t k = 0; k < taps; k++) {
            double distance = (double)(k - centre) - (double)phase / (double)phases;
            sum += row[k] = response(distance * (double)ratio.up / (double)faster);
        }
        for (int64_t k = 0; k < taps; k++) {
            row[k] /= sum;
        }
    }
    return table;
}

static np_polyphase_details ratio_of(np_builder *b, int64_t from, int64_t to)
{
    if (np_least(from, to) < 1 || np_most(from, to) > INT32_MAX ||
        np_most(from, to) > GREATEST_RATIO * np_least(from, to)) {
        np_fail(b, NEAP_ERROR_ARGUMENT,
                "from and to must be rates from 1 to 2^31 - 1, and at most %d times apart",
                GREATEST_RATIO);
    }
    const int64_t divisor = np_common_divisor(from, to);
    return (np_polyphase_details){to / divisor, from / divisor};
}

static np_value *silence(np_builder *b, const np_value *planes, int64_t frames)
{
    np_shape shape = {2, {planes->shape.dims[0], np_dim_of(frames)}};
    return np_broadcast(b, np_scalar(b, planes->type, 0), &shape);
}

static void lower_resample(np_builder *b, np_call *call)
{
    np_value *signal = np_operand(call, "x");
    np_expect_rank(b, signal, "x", 1, NEAP_MAX_RANK);
    const int64_t from = np_int(call, "from");
    const np_polyphase_details ratio = ratio_of(b, from, np_int(call, "to"));
    np_value *x = np_as_frames(b, np_working_float(b, signal));
    if (ratio.up == ratio.down) {
        np_yield(call, np_as_signal(b, x, signal));
        return;
    }
    const int64_t half = np_ceil_div(HALF_WIDTH * np_most(ratio.up, ratio.down), ratio.up);
    const int64_t taps = np_round_up(2 * half, NK_DOT_LANES);
    np_value *planes = np_move_axis(b, x, 0, 1);
    np_value *parts[3] = {silence(b, planes, taps / 2 - 1), planes};
    parts[2] = silence(b, planes, taps / 2);
    np_value *operands[2] = {np_concat(b, parts, 3, 1)};
    operands[1] = np_cast(b, phase_table(b, ratio, taps), x->type);
    np_dim scaled = np_dim_mul(b, x->shape.dims[0], np_dim_of(ratio.up));
    np_dim frames =
        np_dim_div(b, np_dim_add(b, scaled, np_dim_of(ratio.down - 1)), np_dim_of(ratio.down));
    np_value *y = np_emit(b, NP_POLYPHASE, x->type, &(np_shape){2, {frames, x->shape.dims[1]}},
                          operands, 2, &ratio, sizeof ratio);
    np_yield(call, np_as_signal(b, y, signal));
}

static const np_op ops[] = {
    {{"delay", "The signal as it was some time ago. Between frames it blends linearly."},
     lower_delay,
     NP_PARAMETERS(
         NP_SIGNAL,
         NP_OPERAND_OR("time", NP_OPTIONAL,
                       "In seconds. It may differ by channel, and from frame to frame."),
         NP_OPERAND_OR("feedback", NP_OPTIONAL,
                       "The share of the result that goes round again, from -1 to 1. The delay is "
                       "then at least one frame."),
         NP_FLOAT("max", NP_OPTIONAL,
                  "The longest delay, in the same unit. A constant needs none, and nor does a "
                  "param with a max of its own."),
         NP_RATE, NP_OPERAND_OR("frames", NP_OPTIONAL, "The delay in frames, in place of time.")),
     .keeps_state = true},
    {{"resample", "A whole signal at another rate, with ceil(frames * to / from) frames. It keeps "
                  "no state, and takes silence before and after."},
     lower_resample,
     NP_PARAMETERS(NP_SIGNAL, NP_INT("from", NP_REQUIRED, "The signal's frames per second."),
                   NP_INT("to", NP_REQUIRED, "The result's."))},
};

NP_DEFINE_OPS(audio_time, ops);
