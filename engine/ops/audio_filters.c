/* The filters, which remember the frames before a block. */
#include "ops/audio.h"

#include <math.h>

enum { MOST_SECTIONS = 256, MOST_TAPS = 1 << 24 };

/* x is [T, C]. The first two operands are left for this to fill. */
static np_value *recursive(np_builder *b, np_value *x, np_filter_details details,
                           np_value **operands, int count)
{
    operands[0] = x;
    operands[1] =
        np_state(b, NEAP_F64, &(np_shape){2, {x->shape.dims[1], np_dim_of(NP_FILTER_STATE)}});
    return np_emit(b, NP_FILTER, x->type, &x->shape, operands, count, &details, sizeof details);
}

static np_value *control(np_builder *b, np_call *call, const char *name, const np_value *signal)
{
    return np_control_for(b, np_operand(call, name), name, &signal->shape);
}

static np_value *cascade(np_builder *b, np_value *x, np_value *given)
{
    np_expect_rank(b, given, "coefficients", 1, 2);
    np_value *rows = given->literal ? np_cast(b, given, NEAP_F64) : np_working_float(b, given);
    rows = rows->shape.rank == 1 ? np_unsqueeze(b, rows, 0) : rows;
    const int64_t sections = np_dim_fixed(b, rows->shape.dims[0]);
    const int64_t columns = np_dim_fixed(b, rows->shape.dims[1]);
    if ((columns != 5 && columns != 6) || sections > MOST_SECTIONS) {
        np_fail(b, NEAP_ERROR_SHAPE,
                "coefficients is %s, but must be up to %d rows of b0, b1, b2, a0, a1, a2, or the "
                "same without a0",
                np_value_text(b, given), MOST_SECTIONS);
    }
    for (int64_t section = 0; section < sections; section++) {
        np_value *row = np_pick(b, rows, 0, np_dim_of(section));
        np_value *operands[2 + NP_FILTER_CONTROLS];
        for (int i = 0, column = 0; i < NP_FILTER_CONTROLS; i++) {
            np_value *term = i == 3 && columns == 5 ? np_scalar(b, NEAP_F64, 1)
                                                    : np_pick(b, row, 0, np_dim_of(column++));
            operands[2 + i] = np_broadcast(b, term, &x->shape);
        }
        x = recursive(b, x, (np_filter_details){NK_SECTION, 1}, operands, NP_COUNT(operands));
    }
    return x;
}

static void lower_biquad(np_builder *b, np_call *call)
{
    np_value *signal = np_operand(call, "x");
    np_value *x = np_as_frames(b, np_working_float(b, signal));
    const bool designs = np_given(call, "cutoff") || np_given(call, "q") ||
                         np_given(call, "gain") || np_given(call, "type");
    if (np_given(call, "coefficients") ? designs : !np_given(call, "cutoff")) {
        np_fail(b, NEAP_ERROR_ARGUMENT,
                "give either cutoff, perhaps with q, gain and type, or else coefficients");
    }
    if (!designs) {
        np_yield(call, np_as_signal(b, cascade(b, x, np_operand(call, "coefficients")), signal));
        return;
    }
    const np_filter_details details = {np_choice(call, "type"), np_rate_of(b, call)};
    double gain; /* 0 may have been given just to reach the arguments after it */
    if (details.kind < NK_PEAK && !(np_is_uniform(np_operand(call, "gain"), &gain) && gain == 0)) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "gain needs the type peak, lowshelf or highshelf");
    }
    np_expect_within(b, call, "cutoff", 0, details.rate / 2, false, "between 0 and half the rate");
    np_expect_within(b, call, "q", 0, INFINITY, false, "above 0");
    np_expect_within(b, call, "gain", -120, 120, true, "from -120 to 120 dB");
    np_value *operands[5] = {0};
    operands[2] = control(b, call, "cutoff", signal);
    operands[3] = control(b, call, "q", signal);
    operands[4] = control(b, call, "gain", signal);
    np_yield(call, np_as_signal(b, recursive(b, x, details, operands, 5), signal));
}

static np_value *time_constant(np_builder *b, np_call *call, const char *name,
                               const np_value *signal)
{
    np_expect_within(b, call, name, 0, INFINITY, true, "0 seconds or more");
    return control(b, call, name, signal);
}

static void lower_envelope(np_builder *b, np_call *call)
{
    np_value *signal = np_operand(call, "x");
    np_value *x = np_as_frames(b, np_working_float(b, signal));
    const np_filter_details details = {NK_ENVELOPE, np_rate_of(b, call)};
    np_value *operands[4] = {0};
    operands[2] = time_constant(b, call, "attack", signal);
    operands[3] = time_constant(b, call, "release", signal);
    np_yield(call, np_as_signal(b, recursive(b, x, details, operands, 4), signal));
}

/* The value for each of the other's frames, with as many axes as that has. */
static np_value *held(np_builder *b, np_value *x, const np_value *like)
{
    np_expect_rank(b, like, "like", 1, NEAP_MAX_RANK);
    np_shape frames = like->shape;
    for (int axis = 1; axis < frames.rank; axis++) {
        frames.dims[axis] = np_dim_of(1);
    }
    np_expect_rank(b, x, "x", 0, frames.rank);
    np_shape shape = np_shape_broadcast(b, &frames, &x->shape);
    return np_broadcast(b, x, &shape);
}

static void lower_smooth(np_builder *b, np_call *call)
{
    np_value *signal = np_operand(call, "x"), *like = np_operand(call, "like");
    signal = np_cast(b, signal, np_fraction_type(signal->type));
    signal = like ? held(b, signal, like) : signal;
    np_value *x = np_as_frames(b, np_working_float(b, signal));
    const np_filter_details details = {NK_SMOOTH, np_rate_of(b, call)};
    np_value *operands[4] = {0};
    operands[2] = time_constant(b, call, "time", signal);
    operands[3] = np_given(call, "initial") ? control(b, call, "initial", signal) : x;
    np_yield(call, np_as_signal(b, recursive(b, x, details, operands, 4), signal));
}

/* x is [T, C]. The result has the `count` frames before it in front. */
static np_value *after_history(np_builder *b, np_value *x, int64_t count)
{
    if (count == 0) {
        return x;
    }
    np_value *history =
        np_history(b, x->type, &(np_shape){2, {np_dim_of(count), x->shape.dims[1]}});
    np_update(b, history, x);
    return np_concat(b, (np_value *[]){history, x}, 2, 0);
}

static void lower_fir(np_builder *b, np_call *call)
{
    np_value *signal = np_operand(call, "x"), *taps = np_operand(call, "taps");
    np_expect_rank(b, taps, "taps", 1, 2);
    const int64_t count = np_dim_fixed(b, taps->shape.dims[0]);
    if (count < 1 || count > MOST_TAPS) {
        np_fail(b, NEAP_ERROR_SHAPE, "taps is %s, but must have 1 to %d rows",
                np_value_text(b, taps), MOST_TAPS);
    }
    const bool shared = taps->shape.rank == 1 || np_dim_is(taps->shape.dims[1], 1);
    if (!shared) {
        np_expect_rank(b, signal, "x, beside taps for each channel,", 2, 2);
        np_shape row = {1, {taps->shape.dims[1]}};
        np_shape shape = np_shape_broadcast(b, &signal->shape, &row);
        signal = np_broadcast(b, signal, &shape);
    }
    np_value *x = np_as_frames(b, np_working_float(b, signal));
    const np_dim frames = x->shape.dims[0], channels = x->shape.dims[1], one = np_dim_of(1);
    np_value *joined = after_history(b, x, count - 1);
    taps = np_move_axis(b, np_as_frames(b, np_cast(b, taps, x->type)), 0, 1);
    np_value *operands[] = {shared ? np_unsqueeze(b, joined, 0)
                                   : np_unsqueeze(b, np_move_axis(b, joined, 0, 1), 2),
                            taps};
    np_shape shape = {3, {shared ? one : channels, frames, shared ? channels : one}};
    np_value *y = np_emit(b, NP_FIR, x->type, &shape, operands, 2, NULL, 0);
    np_yield(call, np_as_signal(b, np_move_axis(b, y, 1, 0), signal));
}

static const np_op ops[] = {
    {{"biquad", "A second-order filter. Each control may be one number, one per channel, or change "
                "from frame to frame."},
     lower_biquad,
     NP_PARAMETERS(
         NP_SIGNAL, NP_OPERAND_OR("cutoff", NP_OPTIONAL, "The corner or centre frequency, in Hz."),
         NP_OPERAND_OR("q", "0.7071067811865476", "The resonance. Higher is narrower."),
         NP_OPERAND_OR("gain", "0", "Of a peak or a shelf, in decibels."),
         NP_CHOICE("type", NK_FILTER_DESIGNS, "lowpass", "What it lets through."), NP_RATE,
         NP_OPERAND_OR("coefficients", NP_OPTIONAL,
                       "In place of all those: [b0, b1, b2, a0, a1, a2], or a row of them "
                       "for each section. Without a0, it is 1.")),
     .keeps_state = true},
    {{"fir", "Convolves with an impulse response: y[t] is the sum of taps[k] * x[t - k]."},
     lower_fir,
     NP_PARAMETERS(NP_SIGNAL, NP_OPERAND("taps", "[K], or [K, channels] for a response each.")),
     .keeps_state = true},
    {{"envelope", "Follows abs(x), from 0, at one speed upwards and another downwards."},
     lower_envelope,
     NP_PARAMETERS(
         NP_SIGNAL,
         NP_OPERAND_OR("attack", "0.005", "The seconds that it takes to rise 63% of the way."),
         NP_OPERAND_OR("release", "0.1", "The same for falling."), NP_RATE),
     .keeps_state = true},
    {{"smooth", "Glides towards x, so that a change does not click."},
     lower_smooth,
     NP_PARAMETERS(
         NP_OPERAND("x", "A signal, or with like, a value to hold. A scalar alone is one frame."),
         NP_OPERAND_OR("time", "0.02", "The seconds that it takes to go 63% of the way."),
         NP_OPERAND_OR("like", NP_OPTIONAL,
                       "A signal. The result has its frames, and broadcasts with it."),
         NP_OPERAND_OR("initial", NP_OPTIONAL, "Where it starts; by default at x's first frame."),
         NP_RATE),
     .keeps_state = true},
};

NP_DEFINE_OPS(audio_filters, ops);
