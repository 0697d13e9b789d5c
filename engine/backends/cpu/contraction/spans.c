#include "backends/cpu/contraction/spans.h"

#include "base/division.h"

/* Outputs along which the window moves evenly: all of an axis, or in a transposed convolution every
 * stride-th one. Tap t of its output o reads input start + o * stride + t * dilation. */
typedef struct phase {
    int64_t first_output, outputs;
    int64_t first_tap, taps;
    int64_t start, stride, dilation; /* the dilation may be negative */
} phase;

typedef struct cutter {
    np_sink *sink;
    int64_t inputs, outputs, before, after;
    int64_t output_spacing, tap_spacing; /* within a phase */
    int64_t source_stride, result_stride, tap_stride;
    NP_LIST(np_span) spans;
} cutter;

typedef struct tap_range {
    int64_t first, end, padded_end;
} tap_range;

void np_check_regions(np_sink *sink, int64_t count)
{
    np_check_time(sink->trap);
    if (count > NP_MAX_REGIONS) {
        np_raise(sink->trap, NEAP_ERROR_LIMIT,
                 "the window meets the border in more than %lld ways; use a smaller window, stride "
                 "or padding",
                 (long long)NP_MAX_REGIONS);
    }
}

np_span_axis np_plain_axis(np_sink *sink, int64_t count, nk_pair step)
{
    np_span span = {.outputs = count, .taps = 1, .padded_taps = 1};
    return (np_span_axis){np_region_copy(sink->keep, &span, sizeof span), 1, step};
}

/* How many of the phase's taps lie less than `distance` from its first. */
static int64_t taps_within(const phase *p, int64_t distance)
{
    int64_t spacing = np_most(p->dilation, -p->dilation);
    return distance <= 0 ? 0 : np_least(p->taps, np_ceil_div(distance, spacing));
}

/* Each field is monotonic in `output`. */
static tap_range taps_of(const cutter *c, const phase *p, int64_t output)
{
    int64_t at = p->start + output * p->stride;
    if (p->dilation < 0) {
        at = c->inputs - 1 - at;
    }
    return (tap_range){taps_within(p, -at), taps_within(p, c->inputs - at),
                       taps_within(p, c->inputs + c->after - at)};
}

static int64_t end_of_span(const cutter *c, const phase *p, int64_t first, tap_range taps)
{
    int64_t low = first + 1, high = p->outputs;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        tap_range other = taps_of(c, p, middle);
        if (other.first == taps.first && other.end == taps.end &&
            other.padded_end == taps.padded_end) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void cut_phase(cutter *c, const phase *p)
{
    for (int64_t first = 0, end = 0; first < p->outputs; first = end) {
        tap_range taps = taps_of(c, p, first);
        end = end_of_span(c, p, first, taps);
        np_span span = {
            .outputs = end - first, .taps = taps.end - taps.first, .padded_taps = taps.padded_end};
        span.first.partner = (p->first_output + first * c->output_spacing) * c->result_stride;
        if (span.taps > 0) {
            int64_t input = p->start + first * p->stride + taps.first * p->dilation;
            span.first.source = input * c->source_stride;
            span.first_tap = (p->first_tap + taps.first * c->tap_spacing) * c->tap_stride;
        }
        NP_PUSH(c->sink->work, &c->spans, span);
        np_check_regions(c->sink, (int64_t)c->spans.count);
    }
}

/* What x is multiplied by to leave a remainder of 1. The two numbers share no factor. */
static int64_t inverse_modulo(int64_t x, int64_t modulus)
{
    x %= modulus;
    return x <= 1 ? x : ((x - inverse_modulo(modulus, x)) * modulus + 1) / x;
}

/* Each of the two returns a phase, for the stride and dilation that all of them share. */
static phase cut_forward(cutter *c, const np_window_axis *w)
{
    phase p = {0, c->outputs, 0, w->size, -c->before, w->stride, w->dilation};
    c->output_spacing = c->tap_spacing = 1;
    cut_phase(c, &p);
    return p;
}

static phase cut_transposed(cutter *c, const np_window_axis *w)
{
    int64_t divisor = np_common_divisor(w->stride, w->dilation);
    c->output_spacing = w->stride;
    c->tap_spacing = w->stride / divisor;
    c->after = 0;
    int64_t count = np_least(w->stride, c->outputs);
    np_check_regions(c->sink, count);

    int64_t inverse = inverse_modulo(w->dilation / divisor, c->tap_spacing);
    phase p = {.stride = 1, .dilation = -w->dilation / divisor};
    for (; p.first_output < count; p.first_output++) {
        p.outputs = np_ceil_div(c->outputs - p.first_output, w->stride);
        /* A tap reaches the phase if it lies a whole number of strides from `place`. */
        int64_t place = p.first_output + c->before;
        p.first_tap = place / divisor % c->tap_spacing * inverse % c->tap_spacing;
        bool is_reached = place % divisor == 0 && p.first_tap < w->size;
        p.taps = is_reached ? np_ceil_div(w->size - p.first_tap, c->tap_spacing) : 0;
        p.start = (place - p.first_tap * w->dilation) / w->stride;
        cut_phase(c, &p);
    }
    return p;
}

/* A move longer than its axis is never made, and could overflow as an offset. */
static int64_t step_of(int64_t move, int64_t length, int64_t stride)
{
    return np_most(move, -move) < length ? move * stride : 0;
}

void np_window_axes(np_sink *sink, const np_stage *stage, const np_window *window, bool transposed,
                    np_span_axis *axes)
{
    const np_access *x = &stage->operands[0], *result = &stage->result;
    axes[0] = np_plain_axis(sink, x->shape[0], (nk_pair){x->strides[0], result->strides[0]});
    int64_t tap_stride = 1;
    for (int i = (int)window->rank; i > 0; i--) {
        const np_window_axis *w = &window->axes[i - 1];
        cutter c = {.sink = sink,
                    .inputs = x->shape[i],
                    .outputs = result->shape[i],
                    .before = w->before.code,
                    .after = w->after.code,
                    .source_stride = x->strides[i],
                    .result_stride = result->strides[i],
                    .tap_stride = tap_stride};
        phase p = transposed ? cut_transposed(&c, w) : cut_forward(&c, w);
        axes[i] = (np_span_axis){
            .spans = np_region_copy(sink->keep, c.spans.items, c.spans.count * sizeof(np_span)),
            .span_count = (int64_t)c.spans.count,
            .output_step = {step_of(p.stride, c.inputs, c.source_stride),
                            step_of(c.output_spacing, c.outputs, c.result_stride)},
            .tap_step = {step_of(p.dilation, c.inputs, c.source_stride),
                         step_of(c.tap_spacing, w->size, tap_stride)}};
        tap_stride *= stage->kind == NP_CONV ? w->size : 1; /* a pool has no weights */
    }
}
