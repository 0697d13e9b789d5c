/* What the audio operations share. Time is a signal's first axis, and the rest are its channels. */
#ifndef NP_OPS_AUDIO_H
#define NP_OPS_AUDIO_H

#include "ir/audio.h"
#include "ir/state.h"
#include "ops/graphics.h"

#define NP_SIGNAL NP_OPERAND("x", "The signal, as [frames] or [frames, channels].")
#define NP_RATE NP_FLOAT("rate", "48000", "Frames per second.")

/* x as [T, C]. A scalar is one frame. */
static inline np_value *np_as_frames(np_builder *b, np_value *x)
{
    const int rank = x->shape.rank, first = rank > 0;
    return np_reshape(
        b, x,
        &(np_shape){
            2, {np_shape_span(b, &x->shape, 0, first), np_shape_span(b, &x->shape, first, rank)}});
}

/* Takes y[T, C] back to the signal's other axes, and to the type of its fractions. */
static inline np_value *np_as_signal(np_builder *b, np_value *y, const np_value *signal)
{
    np_shape shape = signal->shape;
    shape.dims[0] = shape.rank > 0 ? y->shape.dims[0] : shape.dims[0];
    return np_cast(b, np_reshape(b, y, &shape), np_fraction_type(signal->type));
}

/* An operand as a control [T, C] for a signal of this shape. Literals stay exact. */
np_value *np_control_for(np_builder *b, np_value *control, const char *name,
                         const np_shape *signal);

/* Fails if a constant operand is not above `least` and below `most`, or with `closed` at them. One
 * that can change is clamped as it runs. `limits` says them in words. */
void np_expect_within(np_builder *b, np_call *call, const char *name, double least, double most,
                      bool closed, const char *limits);

double np_rate_of(np_builder *b, np_call *call);

#endif
