/* Positions here count samples from the start of the block. Negative ones lie in the history. */
#include "backends/cpu/audio/control.h"
#include "ir/audio.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef struct delay_state {
    np_place x, history, y;
    np_control time, feedback;
    np_delay_details details;
    bool wide, feeds_back;
    bool steady; /* the controls are the same for every sample */
    int64_t channels, samples, history_samples;
    int64_t samples_per_task;
} delay_state;

/* How far back the nearer of two taps is, and the share of the one a frame further. */
typedef struct tap {
    int64_t back;
    double fraction;
} tap;

INLINE tap tap_for(const delay_state *s, const np_task *task, int64_t frame, int64_t channel)
{
    const double least = s->feeds_back, most = s->details.longest;
    double frames = np_control_at(&s->time, task, frame, channel) * s->details.rate;
    frames = np_delay_snap(frames > most ? most : frames > least ? frames : least);
    int64_t whole = (int64_t)frames;
    return (tap){whole * s->channels, frames - (double)whole};
}

enum { BATCH = 8 }; /* a loop of fixed length is vectorised */

#define DEFINE_DELAY(name, T, silence, absolute)                                                   \
    typedef struct name##_lines {                                                                  \
        const T *x, *history_end;                                                                  \
        T *y, *line; /* the line is x where there is no feedback */                                \
    } name##_lines;                                                                                \
                                                                                                   \
    INLINE const T *name##_at(name##_lines l, int64_t position)                                    \
    {                                                                                              \
        return (position < 0 ? l.history_end : l.line) + position;                                 \
    }                                                                                              \
                                                                                                   \
    INLINE void name##_blend(T *restrict y, const T *near, const T *far, T fraction, int count)    \
    {                                                                                              \
        for (int i = 0; i < count; i++) {                                                          \
            y[i] = near[i] + fraction * (far[i] - near[i]);                                        \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    INLINE void name##_feed(T *restrict line, const T *x, const T *y, T feedback, int count)       \
    {                                                                                              \
        for (int i = 0; i < count; i++) {                                                          \
            T sum = x[i] + feedback * y[i];                                                        \
            line[i] = absolute(sum) < (T)silence ? 0 : sum;                                        \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    /* Each tap's samples must be in one piece, and all be in the line already. */                 \
    INLINE void name##_piece(const delay_state *s, name##_lines l, int64_t at, int64_t count,      \
                             tap t, T feedback)                                                    \
    {                                                                                              \
        const T *near = name##_at(l, at - t.back);                                                 \
        if (t.fraction == 0) {                                                                     \
            memcpy(l.y + at, near, (size_t)count * sizeof(T));                                     \
        } else {                                                                                   \
            const T *far = name##_at(l, at - t.back - s->channels);                                \
            int64_t i = 0;                                                                         \
            for (; i + BATCH <= count; i += BATCH) {                                               \
                name##_blend(l.y + at + i, near + i, far + i, (T)t.fraction, BATCH);               \
            }                                                                                      \
            name##_blend(l.y + at + i, near + i, far + i, (T)t.fraction, (int)(count - i));        \
        }                                                                                          \
        if (s->feeds_back) {                                                                       \
            for (; count >= BATCH; at += BATCH, count -= BATCH) {                                  \
                name##_feed(l.line + at, l.x + at, l.y + at, feedback, BATCH);                     \
            }                                                                                      \
            name##_feed(l.line + at, l.x + at, l.y + at, feedback, (int)count);                    \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    INLINE void name##_sample(const delay_state *s, name##_lines l, int64_t at, tap t, T feedback) \
    {                                                                                              \
        const T *near = name##_at(l, at - t.back);                                                 \
        l.y[at] = *near;                                                                           \
        if (t.fraction != 0) {                                                                     \
            name##_blend(l.y + at, near, name##_at(l, at - t.back - s->channels), (T)t.fraction,   \
                         1);                                                                       \
        }                                                                                          \
        if (s->feeds_back) {                                                                       \
            name##_feed(l.line + at, l.x + at, l.y + at, feedback, 1);                             \
        }                                                                                          \
    }                                                                                              \
                                                                                                   \
    static void name(const delay_state *s, const np_task *task, int64_t at, int64_t end)           \
    {                                                                                              \
        T *x = np_address(task, s->x), *y = np_address(task, s->y);                                \
        const name##_lines l = {x, (T *)np_address(task, s->history) + s->history_samples, y,      \
                                s->feeds_back ? y + s->samples : x};                               \
        tap t = tap_for(s, task, at / s->channels, 0);                                             \
        for (int64_t count; s->steady && at < end; at += count) {                                  \
            count = piece_length(s, at, end, t);                                                   \
            name##_piece(s, l, at, count, t, (T)feedback_at(s, task, 0, 0));                       \
        }                                                                                          \
        for (int64_t frame = at / s->channels, channel = at % s->channels; at < end; at++) {       \
            if (channel == 0 || s->time.per_channel) {                                             \
                t = tap_for(s, task, frame, channel);                                              \
            }                                                                                      \
            name##_sample(s, l, at, t, (T)feedback_at(s, task, frame, channel));                   \
            frame += ++channel == s->channels;                                                     \
            channel = channel == s->channels ? 0 : channel;                                        \
        }                                                                                          \
    }

INLINE double feedback_at(const delay_state *s, const np_task *task, int64_t frame, int64_t channel)
{
    double feedback = s->feeds_back ? np_control_at(&s->feedback, task, frame, channel) : 0;
    return feedback > 1 ? 1 : feedback < -1 ? -1 : isnan(feedback) ? 0 : feedback;
}

static int64_t piece_length(const delay_state *s, int64_t at, int64_t end, tap t)
{
    const int64_t far = t.back + s->channels;
    end = np_least(end, at < t.back ? t.back : at < far ? far : end);
    return s->feeds_back ? np_least(end - at, t.back) : end - at;
}

DEFINE_DELAY(delay_f32, float, NK_SILENCE_F32, fabsf)
DEFINE_DELAY(delay_f64, double, NK_SILENCE_F64, fabs)

static void run(const void *state, const np_task *task)
{
    const delay_state *s = state;
    const int64_t at = task->index * s->samples_per_task;
    (s->wide ? delay_f64 : delay_f32)(s, task, at, np_least(at + s->samples_per_task, s->samples));
}

static bool is_steady(np_control control)
{
    return !control.per_frame && !control.per_channel;
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *x = &stage->operands[0];
    delay_state *s = NP_NEW(sink->keep, delay_state, 1);
    *s = (delay_state){.x = np_sink_read(sink, x),
                       .history = np_sink_read(sink, &stage->operands[1]),
                       .y = np_sink_write(sink, &stage->result),
                       .time = np_control_of(sink, &stage->operands[2]),
                       .details = *(const np_delay_details *)stage->details,
                       .wide = x->type == NEAP_F64,
                       .feeds_back = stage->operand_count > 3,
                       .channels = x->shape[1],
                       .samples = np_access_count(x),
                       .history_samples = np_access_count(&stage->operands[1])};
    if (s->feeds_back) {
        s->feedback = np_control_of(sink, &stage->operands[3]);
    }
    s->steady = is_steady(s->time) && is_steady(s->feedback);
    const double cycles = s->steady ? 4 : 30;
    s->samples_per_task = np_items_per_task(cycles);
    np_sink_add(sink, &(np_step){.run = run,
                                 .state = s,
                                 .task_count = np_ceil_div(s->samples, s->samples_per_task),
                                 .ordered = s->feeds_back,
                                 .cycles = cycles * (double)s->samples,
                                 .kernel = "delay"});
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive;
    (void)access;
    return operand >= 2;
}

const np_cpu_primitive np_cpu_delay = {compile, takes_strides};
