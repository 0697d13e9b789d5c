/* A unit of work is a strip of the columns of some rows. Rows count on through all planes. */
#include "ir/resample.h"
#include "backends/cpu/primitives.h"

/* In elements of a row. A turned tile of this width stays near the first cache. */
#define TILE_ELEMENTS 512
#define STRIP_ELEMENTS 4096

/* The pixels of the source that a strip of the result needs. */
typedef struct span {
    int64_t first, count;
} span;

typedef struct resample_state {
    np_place from, to;
    const nk_resampling *kernels;
    nk_resample_format format;
    nk_taps down, across;
    int64_t height, new_height, new_width, channels;
    int64_t rows, rows_per_unit;
    int64_t strips, strip_width; /* in pixels; in elements where the width is kept */
    const span *sources;         /* one per strip */
    void (*run_unit)(const struct resample_state *s, const np_task *task, int64_t row,
                     int64_t strip);
    int64_t units, units_per_task;
} resample_state;

static char *source_at(const resample_state *s, const np_task *task, int64_t row, int64_t column)
{
    int64_t first = row / s->new_height * s->height + s->down.windows[row % s->new_height].first;
    int64_t at = first * s->format.from_stride + column;
    return (char *)np_address(task, s->from) + at * nk_storage_size(s->format.from);
}

static char *result_at(const resample_state *s, const np_task *task, int64_t row, int64_t column)
{
    int64_t at = row * s->format.to_stride + column;
    return (char *)np_address(task, s->to) + at * nk_storage_size(s->format.to);
}

static nk_blend blend_at(const resample_state *s, const np_task *task, int64_t row, int64_t column)
{
    const nk_window *window = &s->down.windows[row % s->new_height];
    const float *weights = s->down.weights;
    return (nk_blend){source_at(s, task, row, column), weights + window->weights, window->count};
}

static void blend_strip(const resample_state *s, const np_task *task, int64_t row, int64_t strip)
{
    int64_t column = strip * s->strip_width;
    nk_blend blend = blend_at(s, task, row, column);
    s->kernels->blend_rows(&s->format, &blend, result_at(s, task, row, column),
                           np_least(s->format.to_stride - column, s->strip_width));
}

static void blend_f64_strip(const resample_state *s, const np_task *task, int64_t row,
                            int64_t strip)
{
    const int64_t column = strip * s->strip_width, stride = s->format.from_stride;
    const nk_window window = s->down.windows[row % s->new_height];
    const double *weights = (const double *)s->down.weights + window.weights;
    const double *from = (const double *)source_at(s, task, row, column);
    double *to = (double *)result_at(s, task, row, column);
    for (int64_t i = 0; i < np_least(stride - column, s->strip_width); i++) {
        double sum = weights[0] * from[i];
        for (int64_t tap = 1; tap < window.count; tap++) {
            sum += weights[tap] * from[tap * stride + i];
        }
        to[i] = sum;
    }
}

static void resample_tile(const resample_state *s, const np_task *task, int64_t row, int64_t strip)
{
    const span source = s->sources[strip];
    const int64_t pixel = strip * s->strip_width;
    nk_blend rows[NK_RESAMPLE_ROWS];
    int row_count = (int)np_least(s->rows - row, NK_RESAMPLE_ROWS);
    for (int i = 0; i < row_count; i++) {
        rows[i] = blend_at(s, task, row + i, source.first * s->channels);
    }
    s->kernels->resample_tile(&(nk_resample_tile){
        .format = s->format,
        .rows = rows,
        .row_count = row_count,
        .source_first = source.first,
        .source_count = source.count,
        .windows = s->across.windows + pixel,
        .weights = s->across.weights,
        .pixels = np_least(s->new_width - pixel, s->strip_width),
        .channels = s->channels,
        .to = result_at(s, task, row, pixel * s->channels),
        .scratch = (float *)task->scratch,
    });
}

static void run(const void *state, const np_task *task)
{
    const resample_state *s = state;
    int64_t unit = task->index * s->units_per_task;
    for (int64_t end = np_least(unit + s->units_per_task, s->units); unit < end; unit++) {
        s->run_unit(s, task, unit / s->strips * s->rows_per_unit, unit % s->strips);
    }
}

static double plan_strips(resample_state *s, np_step *step)
{
    bool wide = s->format.from == NK_F64;
    s->run_unit = wide ? blend_f64_strip : blend_strip;
    s->rows_per_unit = 1;
    s->strip_width = np_least(s->format.to_stride, STRIP_ELEMENTS);
    s->strips = np_ceil_div(s->format.to_stride, s->strip_width);
    step->generic = wide ? "resizing f64 and wide integers has no SIMD kernel" : NULL;
    return 80 + (double)s->strip_width * (double)(s->down.widest + 1) / (wide ? 1 : 6);
}

static span span_of(const nk_window *windows, int64_t count)
{
    int64_t first = INT64_MAX;
    int64_t end = 0;
    for (int64_t i = 0; i < count; i++) {
        first = np_least(first, windows[i].first);
        end = np_most(end, windows[i].first + windows[i].count);
    }
    return (span){first, end - first};
}

/* Neighbouring tiles both blend the pixels that they share, so a tile spans several windows. */
static int64_t tile_width(const resample_state *s)
{
    double spacing = (double)span_of(s->across.windows, s->new_width).count / (double)s->new_width;
    int64_t pixels = np_most(TILE_ELEMENTS / s->channels, 8 * s->across.widest);
    int64_t width = np_most((int64_t)((double)pixels / (spacing > 1 ? spacing : 1)), 1);
    return np_least(width < 16 ? width : width / 16 * 16, s->new_width);
}

static double plan_tiles(np_sink *sink, resample_state *s, np_step *step)
{
    s->run_unit = resample_tile;
    s->rows_per_unit = NK_RESAMPLE_ROWS;
    s->strip_width = tile_width(s);
    s->strips = np_ceil_div(s->new_width, s->strip_width);
    span *sources = NP_NEW(sink->keep, span, s->strips);
    int64_t widest = 0;
    for (int64_t strip = 0, pixel = 0; strip < s->strips; strip++, pixel += s->strip_width) {
        sources[strip] =
            span_of(s->across.windows + pixel, np_least(s->new_width - pixel, s->strip_width));
        widest = np_most(widest, sources[strip].count);
    }
    s->sources = sources;
    bool is_turned = s->rows >= NK_RESAMPLE_FEWEST && s->channels < NK_RESAMPLE_MANY_CHANNELS;
    int64_t lanes = is_turned ? NK_RESAMPLE_ROWS : 1;
    int64_t floats = (widest + s->strip_width) * s->channels * lanes;
    step->scratch_bytes = (size_t)floats * sizeof(float) + NK_RESAMPLE_SLACK;
    double taps = (double)widest * (double)(s->down.widest + 4) +
                  (double)s->strip_width * (double)(s->across.widest + 4);
    return 500 + taps * (double)s->channels * NK_RESAMPLE_ROWS / 8;
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_resample_details *details = stage->details;
    const np_access *x = &stage->operands[0], *y = &stage->result;
    const neap_type weight_type = x->type == NEAP_F64 ? NEAP_F64 : NEAP_F32;
    resample_state *s = NP_NEW(sink->keep, resample_state, 1);
    *s = (resample_state){
        .from = np_sink_read(sink, x),
        .to = np_sink_write(sink, y),
        .kernels = sink->context->kernels->resampling,
        .format = {(nk_storage)x->type, (nk_storage)y->type, x->shape[2] * x->shape[3],
                   y->shape[2] * y->shape[3]},
        .down = np_resample_taps(sink->keep, &details->rows, x->shape[1], y->shape[1], weight_type),
        .across =
            np_resample_taps(sink->keep, &details->columns, x->shape[2], y->shape[2], NEAP_F32),
        .height = x->shape[1],
        .new_height = y->shape[1],
        .new_width = y->shape[2],
        .channels = y->shape[3],
        .rows = y->shape[0] * y->shape[1],
    };
    np_step step = {.run = run, .state = s, .kernel = "resample"};
    bool keeps_width = details->columns.filter == NP_RESAMPLE_KEEP;
    double cycles = keeps_width ? plan_strips(s, &step) : plan_tiles(sink, s, &step);
    s->units = np_ceil_div(s->rows, s->rows_per_unit) * s->strips;
    s->units_per_task = np_items_per_task(cycles);
    step.task_count = np_ceil_div(s->units, s->units_per_task);
    step.cycles = cycles * (double)s->units;
    np_sink_add(sink, &step);
}

const np_cpu_primitive np_cpu_resample = {compile, NULL};
