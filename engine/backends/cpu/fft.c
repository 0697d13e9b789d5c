/* Each line goes through the scratch memory, in f64. */
#include "ir/fft.h"
#include "backends/cpu/primitives.h"
#include "kernels/fft.h"
#include <string.h>

typedef struct fft_state {
    np_place from, to;
    const nk_complex *roots;
    int64_t length, samples, bins;
    int64_t inner, parts;
    int64_t strides[4]; /* of the operand */
    bool wide, inverse;
    bool paired; /* real samples go two to a number */
    int64_t lines, lines_per_task;
} fft_state;

static void load_line(const fft_state *s, const void *x, int64_t first, double *numbers)
{
    const int64_t spacing = s->paired ? 1 : 2;
    const int64_t stride = s->strides[1], samples = s->samples;
    if (samples < s->length || s->parts < spacing) {
        memset(numbers, 0, (size_t)(s->length * spacing) * sizeof *numbers);
    }
    for (int64_t part = 0; part < s->parts; part++, first += s->strides[3]) {
        for (int64_t i = 0; i < samples; i++) {
            int64_t at = first + i * stride;
            numbers[i * spacing + part] =
                s->wide ? ((const double *)x)[at] : ((const float *)x)[at];
        }
    }
}

/* The inverse transform is the forward one, read backwards. */
static void store_line(const fft_state *s, const nk_complex *spectrum, void *y, int64_t at)
{
    for (int64_t k = 0; k < s->bins; k++, at += 2 * s->inner) {
        nk_complex bin = spectrum[s->inverse && k > 0 ? s->length - k : k];
        if (s->wide) {
            memcpy((double *)y + at, &bin, sizeof bin);
        } else {
            ((float *)y)[at] = (float)bin[0];
            ((float *)y)[at + 1] = (float)bin[1];
        }
    }
}

static void run(const void *state, const np_task *task)
{
    const fft_state *s = state;
    nk_complex *data = (nk_complex *)task->scratch;
    int64_t line = task->index * s->lines_per_task;
    for (int64_t end = np_least(line + s->lines_per_task, s->lines); line < end; line++) {
        int64_t outer = line / s->inner, inner = line % s->inner;
        load_line(s, np_address(task, s->from), outer * s->strides[0] + inner * s->strides[2],
                  (double *)data);
        const nk_complex *spectrum =
            (s->paired ? nk_fft_real : nk_fft)(s->length, s->roots, data, data + s->length);
        store_line(s, spectrum, np_address(task, s->to), 2 * (outer * s->bins * s->inner + inner));
    }
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_fft_details *details = stage->details;
    const np_access *x = &stage->operands[0];
    const int64_t length = details->length;
    nk_complex *roots = NP_NEW(sink->keep, nk_complex, length);
    nk_fft_roots(length, roots);
    double cycles = 100 + 3 * (double)length * (64 - __builtin_clzll((uint64_t)length));
    fft_state *s = NP_NEW(sink->keep, fft_state, 1);
    *s = (fft_state){.from = np_sink_read(sink, x),
                     .to = np_sink_write(sink, &stage->result),
                     .roots = roots,
                     .length = length,
                     .samples = np_least(x->shape[1], length),
                     .bins = stage->result.shape[1],
                     .inner = x->shape[2],
                     .parts = x->shape[3],
                     .wide = x->type == NEAP_F64,
                     .inverse = details->inverse,
                     .paired = x->shape[3] == 1 && length % 2 == 0,
                     .lines = x->shape[0] * x->shape[2],
                     .lines_per_task = np_items_per_task(cycles)};
    memcpy(s->strides, x->strides, sizeof s->strides);
    np_sink_add(sink, &(np_step){.run = run,
                                 .state = s,
                                 .task_count = np_ceil_div(s->lines, s->lines_per_task),
                                 .scratch_bytes = 2 * (size_t)length * sizeof(nk_complex),
                                 .cycles = cycles * (double)s->lines,
                                 .kernel = "fft"});
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive;
    (void)operand;
    (void)access;
    return true;
}

const np_cpu_primitive np_cpu_fft = {compile, takes_strides};
