/* Levels and spectra. */
#include "ops/audio.h"

#include "ir/fft.h"

static void lower_db_to_gain(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x");
    np_value *tens = np_div(b, np_working_float(b, x), np_number(b, 20));
    np_value *gain = np_unary(b, NK_EXP2, np_mul(b, tens, np_number(b, 3.321928094887362)));
    np_yield(call, np_cast(b, gain, np_fraction_type(x->type)));
}

static void lower_gain_to_db(np_builder *b, np_call *call)
{
    np_value *x = np_operand(call, "x"), *floor = np_operand(call, "floor");
    np_value *size = np_unary(b, NK_ABS, np_working_float(b, x));
    np_value *level = np_mul(b, np_unary(b, NK_LOG10, size), np_number(b, 20));
    level = floor ? np_binary(b, NK_MAX, level, np_cast(b, floor, level->type)) : level;
    np_yield(call, np_cast(b, level, np_fraction_type(x->type)));
}

static void expect_complex(np_builder *b, const np_value *x, int least_rank)
{
    np_expect_rank(b, x, "x", least_rank, NEAP_MAX_RANK);
    if (np_dim_surely_differ(b, x->shape.dims[x->shape.rank - 1], np_dim_of(2))) {
        np_fail(b, NEAP_ERROR_SHAPE, "the last axis of %s must be [real, imaginary], as from rfft",
                np_value_text(b, x));
    }
}

/* A power of two brings very large and very small numbers to where their squares fit. */
static void lower_magnitude(np_builder *b, np_call *call)
{
    np_value *given = np_operand(call, "x");
    expect_complex(b, given, 1);
    np_value *x = np_working_float(b, given);
    const bool wide = x->type == NEAP_F64;
    const double edge = wide ? 0x1p500 : 0x1p60, shift = wide ? 0x1p600 : 0x1p90;
    np_value *re = np_pick(b, x, x->shape.rank - 1, np_dim_of(0));
    np_value *im = np_pick(b, x, x->shape.rank - 1, np_dim_of(1));
    np_value *sum = np_add(b, np_unary(b, NK_ABS, re), np_unary(b, NK_ABS, im));
    np_value *large = np_binary(b, NK_LT, np_number(b, edge), sum);
    np_value *small = np_binary(b, NK_LT, sum, np_number(b, 1 / edge));
    np_value *one = np_scalar(b, x->type, 1);
    np_value *up = np_scalar(b, x->type, shift), *down = np_scalar(b, x->type, 1 / shift);
    np_value *scale = np_where(b, large, down, np_where(b, small, up, one));
    re = np_mul(b, re, scale);
    im = np_mul(b, im, scale);
    np_value *root = np_unary(b, NK_SQRT, np_fma(b, re, re, np_mul(b, im, im)));
    root = np_mul(b, root, np_where(b, large, up, np_where(b, small, down, one)));
    np_yield(call, np_cast(b, root, np_fraction_type(given->type)));
}

static int64_t length_of(np_builder *b, np_call *call, np_dim natural)
{
    int64_t length = np_given(call, "length") ? np_int(call, "length") : np_dim_fixed(b, natural);
    return np_at_least(b, "length", length, 1);
}

static void lower_rfft(np_builder *b, np_call *call)
{
    np_value *given = np_operand(call, "x");
    np_expect_rank(b, given, "x", 1, NEAP_MAX_RANK - 1);
    const int axis = np_axis(call, "axis", given->shape.rank);
    const int64_t length = length_of(b, call, given->shape.dims[axis]);
    np_value *x = np_unsqueeze(b, np_working_float(b, given), given->shape.rank);
    np_value *spectrum = np_fft(b, x, axis, (np_fft_details){length, false}, length / 2 + 1);
    np_yield(call, np_cast(b, spectrum, np_fraction_type(given->type)));
}

static void lower_irfft(np_builder *b, np_call *call)
{
    np_value *given = np_operand(call, "x");
    expect_complex(b, given, 2);
    const int last = given->shape.rank - 1, axis = np_axis(call, "axis", last);
    np_dim steps = np_dim_sub(b, given->shape.dims[axis], np_dim_of(1));
    const int64_t length = length_of(b, call, np_dim_add(b, steps, steps));
    np_value *x = np_real_inverse(b, np_working_float(b, given), axis, length);
    x = np_div(b, np_pick(b, x, last, np_dim_of(0)), np_number(b, (double)length));
    np_yield(call, np_cast(b, x, np_fraction_type(given->type)));
}

static const np_op ops[] = {
    {{"db_to_gain", "Decibels as a factor: 10 ^ (x / 20)."}, lower_db_to_gain, NP_PARAMETERS(NP_X)},
    {{"gain_to_db", "A factor as decibels: 20 * log10(abs(x))."},
     lower_gain_to_db,
     NP_PARAMETERS(NP_X, NP_OPERAND_OR("floor", NP_OPTIONAL,
                                       "The lowest result. Without it, 0 gives -infinity."))},
    {{"rfft", "The first length // 2 + 1 bins of a real signal's spectrum, with a new last axis "
              "of [real, imaginary]."},
     lower_rfft,
     NP_PARAMETERS(NP_SIGNAL,
                   NP_INT("length", NP_OPTIONAL, "Cuts the signal to this length, or adds zeros."),
                   NP_INT("axis", "0", "The axis of time."))},
    {{"irfft", "The real signal that has this spectrum. It undoes rfft."},
     lower_irfft,
     NP_PARAMETERS(NP_OPERAND("x", "Bins, with a last axis of [real, imaginary]."),
                   NP_INT("length", NP_OPTIONAL, "The result's frames; by default 2 * (bins - 1)."),
                   NP_INT("axis", "0", "The axis of the bins, and of time in the result."))},
    {{"magnitude", "The absolute values of complex numbers."},
     lower_magnitude,
     NP_PARAMETERS(NP_OPERAND("x", "With a last axis of [real, imaginary], which is dropped."))},
};

NP_DEFINE_OPS(audio, ops);
