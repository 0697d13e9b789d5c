#include "backends/cpu/primitives.h"
#include "ir/audio.h"
#include "kernels/audio.h"

typedef struct polyphase_state {
    np_place x, table, y;
    const nk_audio *kernels;
    np_polyphase_details ratio;
    bool wide;
    int64_t length, phases, taps;
    int64_t frames, channels, frames_per_task;
} polyphase_state;

static inline double product(const polyphase_state *s, const np_task *task, int64_t at, int64_t row)
{
    const void *x = np_address(task, s->x), *table = np_address(task, s->table);
    return s->wide ? s->kernels->dot_f64((const double *)x + at,
                                         (const double *)table + row * s->taps, s->taps)
                   : s->kernels->dot_f32((const float *)x + at,
                                         (const float *)table + row * s->taps, s->taps);
}

static double between_phases(const polyphase_state *s, const np_task *task, int64_t at,
                             int64_t phase)
{
    const int64_t up = s->ratio.up, row = phase * s->phases / up;
    const double before = product(s, task, at, row), after = product(s, task, at, row + 1);
    return before + (double)(phase * s->phases % up) / (double)up * (after - before);
}

static void run(const void *state, const np_task *task)
{
    const polyphase_state *s = state;
    const int64_t up = s->ratio.up, down = s->ratio.down, whole = down / up, rest = down % up;
    const int64_t channel = task->index % s->channels;
    int64_t frame = task->index / s->channels * s->frames_per_task;
    int64_t at = channel * s->length + frame / up * down + frame % up * down / up;
    int64_t phase = frame % up * down % up;
    void *y = np_address(task, s->y);
    for (int64_t end = np_least(frame + s->frames_per_task, s->frames); frame < end; frame++) {
        double sum =
            s->phases == up ? product(s, task, at, phase) : between_phases(s, task, at, phase);
        if (s->wide) {
            ((double *)y)[frame * s->channels + channel] = sum;
        } else {
            ((float *)y)[frame * s->channels + channel] = (float)sum;
        }
        phase += rest;
        at += whole + (phase >= up);
        phase -= phase >= up ? up : 0;
    }
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *table = &stage->operands[1], *y = &stage->result;
    polyphase_state *s = NP_NEW(sink->keep, polyphase_state, 1);
    *s = (polyphase_state){.x = np_sink_read(sink, &stage->operands[0]),
                           .table = np_sink_read(sink, table),
                           .y = np_sink_write(sink, y),
                           .kernels = sink->context->kernels->audio,
                           .ratio = *(const np_polyphase_details *)stage->details,
                           .wide = y->type == NEAP_F64,
                           .length = stage->operands[0].shape[1],
                           .phases = table->shape[0] - 1,
                           .taps = table->shape[1],
                           .frames = y->shape[0],
                           .channels = y->shape[1]};
    const double cycles =
        (15 + (double)s->taps * (s->wide ? 1 : 0.25)) * (s->phases == s->ratio.up ? 1 : 2);
    s->frames_per_task = np_items_per_task(cycles);
    np_sink_add(sink,
                &(np_step){.run = run,
                           .state = s,
                           .task_count = np_ceil_div(s->frames, s->frames_per_task) * s->channels,
                           .cycles = cycles * (double)np_access_count(y),
                           .kernel = "polyphase"});
}

const np_cpu_primitive np_cpu_polyphase = {compile, NULL};
