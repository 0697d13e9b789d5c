#include "ir/fft.h"
#include "kernels/scalar_maths.h"
#include "ops/elementwise.h"

enum { HANN, HAMMING };

/* Whether the last axis holds complex numbers rather than real ones. */
static bool is_complex(np_builder *b, const np_value *x)
{
    int64_t parts = np_dim_fixed(b, x->shape.dims[x->shape.rank - 1]);
    if (parts != 1 && parts != 2) {
        np_fail(b, NEAP_ERROR_SHAPE,
                "the last axis of %s must have size 1 for real numbers, or 2 for complex ones",
                np_value_text(b, x));
    }
    return parts == 2;
}

static np_value *forward(np_builder *b, np_value *x, int axis, int64_t length, bool onesided)
{
    if (is_complex(b, x) && onesided) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "onesided needs a real signal, but %s is complex",
                np_value_text(b, x));
    }
    return np_fft(b, x, axis, (np_fft_details){length, false}, onesided ? length / 2 + 1 : length);
}

static void lower_dft(np_builder *b, np_call *call)
{
    np_value *given = np_floating(b, np_operand(call, "x"));
    np_value *x = np_without_f16(b, given);
    np_expect_rank(b, x, "x", 2, NEAP_MAX_RANK);
    const int axis = np_axis(call, "axis", x->shape.rank);
    if (axis == x->shape.rank - 1) {
        np_fail(b, NEAP_ERROR_ARGUMENT,
                "the axis cannot be the last of %s, which holds the parts of a number",
                np_value_text(b, x));
    }
    const bool inverse = np_bool(call, "inverse"), onesided = np_bool(call, "onesided");
    is_complex(b, x);
    int64_t length = np_int(call, "dft_length");
    if (!np_given(call, "dft_length")) {
        length = np_dim_fixed(b, x->shape.dims[axis]);
        length = inverse && onesided ? 2 * (length - 1) : length;
    }
    np_at_least(b, "dft_length", length, 1);
    if (inverse) {
        x = onesided ? np_real_inverse(b, x, axis, length)
                     : np_fft(b, x, axis, (np_fft_details){length, true}, length);
        x = np_div(b, x, np_number(b, (double)length));
    } else {
        x = forward(b, x, axis, length, onesided);
    }
    np_yield(call, np_cast(b, x, given->type));
}

static int64_t frame_length(np_builder *b, np_call *call, const np_value *x, const np_value *window)
{
    if (window) {
        np_expect_rank(b, window, "window", 1, 1);
    }
    int64_t length = np_given(call, "frame_length")
                         ? np_int(call, "frame_length")
                         : np_dim_fixed(b, window ? window->shape.dims[0] : x->shape.dims[1]);
    np_at_least(b, "frame_length", length, 1);
    if (window && np_dim_surely_differ(b, window->shape.dims[0], np_dim_of(length))) {
        np_fail(b, NEAP_ERROR_SHAPE, "frame_length is %lld, but the window is %s",
                (long long)length, np_value_text(b, window));
    }
    if (np_dim_surely_less(b, x->shape.dims[1], np_dim_of(length))) {
        np_fail(b, NEAP_ERROR_SHAPE, "the signal %s is shorter than a frame of %lld",
                np_value_text(b, x), (long long)length);
    }
    return length;
}

static void lower_stft(np_builder *b, np_call *call)
{
    np_value *given = np_floating(b, np_operand(call, "x"));
    np_expect_rank(b, given, "x", 2, 3);
    np_value *x = np_without_f16(b, given->shape.rank == 2 ? np_unsqueeze(b, given, 2) : given);
    np_value *window = np_operand(call, "window");
    const int64_t length = frame_length(b, call, x, window);
    const np_dim *sizes = x->shape.dims;
    np_dim step = np_dim_of(np_at_least(b, "frame_step", np_int(call, "frame_step"), 1));
    np_dim spare = np_dim_sub(b, sizes[1], np_dim_of(length));
    np_dim count = np_dim_add(b, np_dim_div(b, spare, step), np_dim_of(1));
    np_dim strides[] = {np_dim_mul(b, sizes[1], sizes[2]),
                        np_dim_mul(b, np_dim_min(b, step, sizes[1]), sizes[2]), sizes[2],
                        np_dim_of(1)};
    np_shape framed = {4, {sizes[0], count, np_dim_of(length), sizes[2]}};
    np_value *frames = np_view(b, x, &framed, np_dim_of(0), strides);
    if (window) {
        frames = np_mul(b, frames, np_unsqueeze(b, np_cast(b, window, x->type), 1));
    }
    bool onesided = np_given(call, "onesided") ? np_bool(call, "onesided") : !is_complex(b, x);
    np_yield(call, np_cast(b, forward(b, frames, 2, length, onesided), given->type));
}

static void lower_window(np_builder *b, np_call *call)
{
    const int64_t size = np_at_least(b, "size", np_int(call, "size"), 0);
    const int64_t period = np_bool(call, "periodic") ? size : size - 1;
    const double middle = call->op->variant == HANN ? 0.5 : 25.0 / 46;
    void *data;
    np_value *window = np_new_constant(b, NEAP_F64, &(np_shape){1, {np_dim_of(size)}}, &data);
    for (int64_t i = 0; i < size; i++) {
        double sine;
        double cosine = -1; /* a symmetric window of one element is its own peak */
        np_check_time(b->trap);
        if (period > 0) {
            nk_turn(i, period, &sine, &cosine);
        }
        ((double *)data)[i] = middle - (1 - middle) * cosine;
    }
    np_yield(call, np_cast(b, window, np_type(call, "output_datatype")));
}

#define WINDOW_PARAMETERS                                                                      \
    NP_PARAMETERS(NP_INT("size", NP_REQUIRED, "How many elements."),                           \
                  NP_BOOL("periodic", "true", "For spectra. False gives a symmetric window."), \
                  NP_TYPE("output_datatype", "f32", "The type of the result."))

static const np_op ops[] = {
    {{"dft", "The discrete Fourier transform, of any length. The result's last axis is [real, "
             "imaginary]."},
     lower_dft,
     NP_PARAMETERS(
         NP_OPERAND("x", "The signal, with a last axis of 1 if it is real or 2 if it is complex."),
         NP_INT("dft_length", NP_OPTIONAL, "Cuts the signal to this length, or adds zeros."),
         NP_INT("axis", "-2", "The axis to transform."),
         NP_BOOL("inverse", "false",
                 "Goes from a spectrum to a signal, and divides by the length."),
         NP_BOOL("onesided", "false",
                 "The signal is real, and the spectrum has only its first length // 2 + 1 bins."))},
    {{"stft", "The spectra of overlapping frames, as [batch, frames, bins, 2]."},
     lower_stft,
     NP_PARAMETERS(
         NP_OPERAND("x", "[batch, samples], or with a last axis of 1 (real) or 2 (complex)."),
         NP_OPERAND_OR("window", NP_OPTIONAL, "What each frame is multiplied by."),
         NP_INT("frame_step", NP_REQUIRED, "The samples from one frame to the next."),
         NP_INT("frame_length", NP_OPTIONAL, "By default that of the window, or else the signal."),
         NP_BOOL("onesided", NP_OPTIONAL,
                 "Keeps frame_length // 2 + 1 bins. True by default, unless x is complex."))},
    {{"hann_window", "A raised cosine that falls to 0."}, lower_window, WINDOW_PARAMETERS, HANN},
    {{"hamming_window", "A raised cosine around 25/46, as in ONNX."},
     lower_window,
     WINDOW_PARAMETERS,
     HAMMING},
};

NP_DEFINE_OPS(signal, ops);
