/* An operand [T, C] that steers a filter or a delay, and is read one number at a time. */
#ifndef NP_BACKENDS_CPU_AUDIO_CONTROL_H
#define NP_BACKENDS_CPU_AUDIO_CONTROL_H

#include "backends/cpu/primitives.h"

typedef struct np_control {
    np_place place;
    int64_t per_frame, per_channel; /* strides, which are 0 where it does not vary */
    bool wide;
} np_control;

static inline np_control np_control_of(np_sink *sink, const np_access *access)
{
    return (np_control){np_sink_read(sink, access), access->shape[0] > 1 ? access->strides[0] : 0,
                        access->shape[1] > 1 ? access->strides[1] : 0, access->type == NEAP_F64};
}

static inline double np_control_at(const np_control *control, const np_task *task, int64_t frame,
                                   int64_t channel)
{
    const void *data = np_address(task, control->place);
    int64_t at = frame * control->per_frame + channel * control->per_channel;
    return control->wide ? ((const double *)data)[at] : ((const float *)data)[at];
}

#endif
