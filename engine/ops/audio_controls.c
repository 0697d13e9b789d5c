/* Reads and checks the operands that steer an audio operation. */
#include "ops/audio.h"

#include <math.h>

np_value *np_control_for(np_builder *b, np_value *control, const char *name, const np_shape *signal)
{
    const int added = signal->rank - control->shape.rank;
    bool fits = added >= 0;
    for (int axis = 0; fits && axis < control->shape.rank; axis++) {
        np_dim size = control->shape.dims[axis];
        fits = np_dim_is(size, 1) || !np_dim_is_number(size) ||
               !np_dim_surely_differ(b, size, signal->dims[added + axis]);
    }
    if (!fits) {
        np_fail(b, NEAP_ERROR_SHAPE,
                "%s is %s, which does not broadcast to the signal's %s; give one number, one per "
                "channel, or [frames, 1]",
                name, np_value_text(b, control), np_shape_text(b, signal));
    }
    control = control->literal ? np_cast(b, control, NEAP_F64) : np_working_float(b, control);
    return np_as_frames(b, np_broadcast(b, control, signal));
}

void np_expect_within(np_builder *b, np_call *call, const char *name, double least, double most,
                      bool closed, const char *limits)
{
    const np_value *x = np_operand(call, name);
    if (!x || x->kind != NP_CONSTANT) {
        return;
    }
    const int64_t count = np_dim_fixed(b, np_shape_count(b, &x->shape));
    for (int64_t i = 0; i < count; i++) {
        double value =
            np_element_float((const char *)x->data + i * neap_type_size(x->type), x->type);
        if (!(closed ? value >= least && value <= most : value > least && value < most)) {
            char text[NP_NUMBER_TEXT];
            np_fail(b, NEAP_ERROR_RANGE, "%s is %s, but must be %s", name,
                    np_format_float(value, x->type, text), limits);
        }
    }
}

double np_rate_of(np_builder *b, np_call *call)
{
    double rate = np_float(call, "rate");
    if (!(rate > 0 && rate < INFINITY)) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "rate must be a number of frames per second, above 0");
    }
    return rate;
}
