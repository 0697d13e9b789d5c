/* A task takes a few channels through a span of frames, and designs the filter again wherever a
 * control changes. */
#include "backends/cpu/audio/control.h"
#include "ir/audio.h"
#include "kernels/audio.h"

typedef struct filter_state {
    nk_filter_kernel *kernel;
    np_control x;
    np_place y, live, next;
    np_control controls[NP_FILTER_CONTROLS];
    double scales[NP_FILTER_CONTROLS];
    int control_count;
    bool per_frame, per_channel; /* whether any control varies so */
    nk_filter_kind kind;
    int64_t frames, channels;
    int64_t span, spans;
    int64_t strip; /* the channels of a task */
} filter_state;

/* Some channels on their way through a task. */
typedef struct lanes {
    const filter_state *s;
    const np_task *task;
    int64_t channel;
    nk_filter filter;
} lanes;

static void design(lanes *l, int64_t frame)
{
    const filter_state *s = l->s;
    const int together = s->per_channel ? 1 : l->filter.width;
    for (int lane = 0; lane < l->filter.width; lane += together) {
        double controls[NP_FILTER_CONTROLS];
        for (int i = 0; i < s->control_count; i++) {
            controls[i] =
                np_control_at(&s->controls[i], l->task, frame, l->channel + lane) * s->scales[i];
        }
        nk_filter_design(&l->filter, controls, lane, lane + together);
    }
}

/* The first frame up to `end` at which a control differs from what it is at `frame`. */
static int64_t steady_until(const lanes *l, int64_t frame, int64_t end)
{
    for (int i = 0; i < l->s->control_count; i++) {
        const np_control *control = &l->s->controls[i];
        int width = !control->per_frame ? 0 : control->per_channel ? l->filter.width : 1;
        for (int64_t channel = l->channel; channel < l->channel + width; channel++) {
            const double value = np_control_at(control, l->task, frame, channel);
            int64_t until = frame + 1;
            while (until < end && np_control_at(control, l->task, until, channel) == value) {
                until++;
            }
            end = until;
        }
    }
    return end;
}

/* Returns the frames since tails were last settled. A forged clock counts as a first frame. */
static int64_t recall(lanes *l, const double *state)
{
    const bool started =
        state[NK_FILTER_MEMORY] >= 1 && state[NK_FILTER_MEMORY] <= NP_FILTER_PERIOD;
    for (int lane = 0; lane < l->filter.width; lane++) {
        for (int i = 0; i < NK_FILTER_MEMORY; i++) {
            l->filter.memory[i][lane] = state[lane * NP_FILTER_STATE + i];
        }
        if (!started && l->s->kind == NK_SMOOTH) {
            l->filter.memory[0][lane] =
                np_control_at(&l->s->controls[1], l->task, 0, l->channel + lane);
        }
    }
    return started ? (int64_t)state[NK_FILTER_MEMORY] - 1 : 0;
}

static void remember(const lanes *l, int64_t clock, double *state)
{
    for (int lane = 0; lane < l->filter.width; lane++, state += NP_FILTER_STATE) {
        for (int i = 0; i < NK_FILTER_MEMORY; i++) {
            state[i] = l->filter.memory[i][lane];
        }
        state[NK_FILTER_MEMORY] = (double)(clock + 1);
    }
}

static void run_lanes(lanes *l, int64_t frame, int64_t end)
{
    const filter_state *s = l->s;
    const int64_t size = s->x.wide ? 8 : 4, first = l->channel * NP_FILTER_STATE;
    const char *x = (char *)np_address(l->task, s->x.place) + l->channel * size;
    char *y = (char *)np_address(l->task, s->y) + l->channel * size;
    int64_t clock = recall(l, (double *)np_address(l->task, frame ? s->next : s->live) + first);
    for (int64_t steady = frame; frame < end;) {
        if (frame == steady) {
            design(l, frame);
            steady = s->per_frame ? steady_until(l, frame, end) : end;
        }
        int64_t count = np_least(steady - frame, NP_FILTER_PERIOD - clock);
        s->kernel(&l->filter, x + frame * s->x.per_frame * size, s->x.per_frame,
                  y + frame * s->channels * size, s->channels, count);
        frame += count;
        clock = (clock + count) % NP_FILTER_PERIOD;
        if (clock == 0) {
            nk_filter_settle(&l->filter);
        }
    }
    remember(l, clock, (double *)np_address(l->task, s->next) + first);
}

static void run(const void *state, const np_task *task)
{
    const filter_state *s = state;
    const int64_t strips = np_ceil_div(s->channels, s->strip);
    const int64_t frame = task->index / strips * s->span;
    lanes l;
    l.s = s;
    l.task = task;
    l.channel = task->index % strips * s->strip;
    l.filter.kind = s->kind;
    l.filter.wide = s->x.wide;
    for (int64_t end = np_least(l.channel + s->strip, s->channels); l.channel < end;
         l.channel += l.filter.width) {
        l.filter.width = NK_FILTER_WIDTH;
        while (l.filter.width > end - l.channel) {
            l.filter.width /= 2;
        }
        run_lanes(&l, frame, np_least(frame + s->span, s->frames));
    }
}

static void take_controls(np_sink *sink, const np_stage *stage, filter_state *s)
{
    const double rate = ((const np_filter_details *)stage->details)->rate;
    s->control_count = s->kind == NK_SMOOTH ? 1 : stage->operand_count - 2;
    for (int i = 0; i < stage->operand_count - 2; i++) {
        s->controls[i] = np_control_of(sink, &stage->operands[2 + i]);
        s->scales[i] = s->kind > NK_SECTION ? rate : s->kind < NK_SECTION && i == 0 ? 1 / rate : 1;
    }
    for (int i = 0; i < s->control_count; i++) {
        s->per_frame = s->per_frame || s->controls[i].per_frame;
        s->per_channel = s->per_channel || s->controls[i].per_channel;
    }
}

static void compile(np_sink *sink, const np_stage *stage)
{
    enum { DESIGN_CYCLES = 150 };
    filter_state *s = NP_NEW(sink->keep, filter_state, 1);
    *s = (filter_state){.kernel = sink->context->kernels->audio->filter,
                        .x = np_control_of(sink, &stage->operands[0]),
                        .y = np_sink_write(sink, &stage->result),
                        .live = np_sink_read(sink, &stage->operands[1]),
                        .next = np_sink_next_state(sink, &stage->operands[1]),
                        .kind = (nk_filter_kind)((const np_filter_details *)stage->details)->kind,
                        .frames = stage->result.shape[0],
                        .channels = stage->result.shape[1]};
    take_controls(sink, stage, s);
    const int64_t width = np_least(s->channels, NK_FILTER_WIDTH);
    const double designing = DESIGN_CYCLES * (s->per_channel ? (double)width : 1);
    const double per_frame = 8 + (double)width + (s->per_frame ? designing : 0);
    s->span = np_least(s->frames, np_items_per_task(per_frame));
    s->spans = np_ceil_div(s->frames, s->span);
    const double per_span = designing + per_frame * (double)s->span;
    s->strip = NK_FILTER_WIDTH * np_items_per_task(per_span);
    const int64_t groups = np_ceil_div(s->channels, NK_FILTER_WIDTH);
    np_sink_add(sink, &(np_step){.run = run,
                                 .state = s,
                                 .task_count = s->spans * np_ceil_div(s->channels, s->strip),
                                 .ordered = s->spans > 1,
                                 .cycles = per_span * (double)(s->spans * groups),
                                 .kernel = "filter"});
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive;
    return operand > 0 || access->shape[1] == 1 || access->strides[1] == 1;
}

const np_cpu_primitive np_cpu_filter = {compile, takes_strides};
