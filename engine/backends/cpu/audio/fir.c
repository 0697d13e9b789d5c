/* A long filter takes a step for each stretch of its taps, which keeps the tasks short. */
#include "backends/cpu/primitives.h"
#include "kernels/audio.h"

enum { MOST_TAPS = 4096, TILE = 128 };

typedef struct fir_state {
    np_place x, taps, y;
    void (*kernel)(const nk_fir_work *work);
    int64_t element_bytes;
    int64_t step, width, tap_count; /* of each signal */
    int64_t first_tap, taps_here;
    int64_t total, per_task; /* in samples of the result */
} fir_state;

static void run(const void *state, const np_task *task)
{
    const fir_state *s = state;
    const int64_t past = (s->tap_count - 1) * s->step;
    int64_t at = task->index * s->per_task;
    for (int64_t end = np_least(at + s->per_task, s->total); at < end;) {
        const int64_t signal = at / s->width;
        const int64_t newest = at + (signal + 1) * past - s->first_tap * s->step;
        const int64_t tap = signal * s->tap_count + s->first_tap;
        const int64_t width = np_least(end, (signal + 1) * s->width) - at;
        s->kernel(&(nk_fir_work){(char *)np_address(task, s->y) + at * s->element_bytes,
                                 (char *)np_address(task, s->x) + newest * s->element_bytes,
                                 (char *)np_address(task, s->taps) + tap * s->element_bytes,
                                 s->taps_here, s->step, width, s->first_tap > 0});
        at += width;
    }
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *y = &stage->result;
    const nk_audio *kernels = sink->context->kernels->audio;
    const bool wide = y->type == NEAP_F64;
    const int64_t tap_count = stage->operands[1].shape[1];
    for (int64_t first = 0; first < tap_count; first += MOST_TAPS) {
        const int64_t taps = np_least(tap_count - first, MOST_TAPS);
        const double cycles = 0.5 + (double)taps * (wide ? 1 : 0.1);
        fir_state *s = NP_NEW(sink->keep, fir_state, 1);
        *s = (fir_state){.x = np_sink_read(sink, &stage->operands[0]),
                         .taps = np_sink_read(sink, &stage->operands[1]),
                         .y = np_sink_write(sink, y),
                         .kernel = wide ? kernels->fir_f64 : kernels->fir_f32,
                         .element_bytes = (int64_t)neap_type_size(y->type),
                         .step = y->shape[2],
                         .width = y->shape[1] * y->shape[2],
                         .tap_count = tap_count,
                         .first_tap = first,
                         .taps_here = taps,
                         .total = np_access_count(y),
                         .per_task = np_round_up(np_items_per_task(cycles), wide ? 1 : TILE)};
        np_sink_add(sink, &(np_step){.run = run,
                                     .state = s,
                                     .task_count = np_ceil_div(s->total, s->per_task),
                                     .cycles = cycles * (double)s->total,
                                     .kernel = "fir",
                                     .generic = wide ? "f64 has no SIMD filter" : NULL});
    }
}

const np_cpu_primitive np_cpu_fir = {compile, NULL};
