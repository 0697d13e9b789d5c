/* A stencil works along its rows in strips that fit the first cache. It runs the vertical pass into
 * padded lines, and then the horizontal pass over shifted views of each line. */
#include "backends/cpu/row_stages.h"

#include "backends/cpu/primitives.h"
#include "ir/stencil.h"
#include "kernels/stencil.h"

#include <string.h>

enum { STRIP = 1024, ALIGNED_ELEMENTS = 16 };

typedef struct np_stencil_state {
    np_stencil_details details;
    nk_pass_kernel down, along;
    const nk_stencil *kernels;
    bool is_even_down, is_even_along; /* and f32, which has quicker kernels */
    int64_t rows;
    int64_t channels;
    int64_t width; /* in elements, like the rest */
    int64_t size;  /* of an element, in bytes */
    int64_t strip;
    int64_t margin;     /* of a line, on each side of its strip */
    int64_t pitch;      /* from line to line */
    int64_t reach;      /* of the window, on each side */
    int64_t *beyond;    /* the sources of the `reach` elements before a row, then after it */
    const char *zeros;  /* a line of them, for a constant border only */
    size_t taps_offset; /* in scratch, after the lines */
} stencil;

/* The position that stands for `at`, or -1 for a constant. */
static int64_t inside(np_border border, int64_t at, int64_t length)
{
    if (at >= 0 && at < length) {
        return at;
    }
    if (border == NP_BORDER_CONSTANT) {
        return -1;
    }
    if (border == NP_BORDER_EDGE || length == 1) {
        return at < 0 ? 0 : length - 1;
    }
    int64_t period = border == NP_BORDER_WRAP ? length : 2 * (length - 1);
    at = (at % period + period) % period;
    return at < length ? at : period - at;
}

static void pad_elements(const stencil *s, char *row, const int64_t *sources, int64_t first,
                         int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const char *from = s->zeros ? s->zeros : row + sources[i] * s->size;
        if (s->size == sizeof(float)) {
            memcpy(row + (first + i) * s->size, from, sizeof(float));
        } else {
            memcpy(row + (first + i) * s->size, from, sizeof(double));
        }
    }
}

/* One strip of the image, from element x up to `end`. */
typedef struct strip {
    int64_t x, end;
    int64_t first, last; /* with the margins that lie inside the image */
    char *lines;
} strip;

static char *line_at(const stencil *s, const strip *part, int line, int64_t x)
{
    return part->lines + (line * s->pitch + s->margin + x - part->x) * s->size;
}

static void fill_lines(const stencil *s, const strip *part, const void *const *taps,
                       const void *weights, int lines)
{
    int64_t width = part->last - part->first;
    if (s->is_even_down && lines == NP_STENCIL_ROWS) {
        s->kernels->four_even((float *)(void *)line_at(s, part, 0, part->first), s->pitch, taps,
                              weights, s->details.height, width);
        return;
    }
    for (int line = 0; line < lines; line++) {
        char *to = line_at(s, part, line, part->first);
        if (s->details.kind == NP_STENCIL_DENSE) {
            memcpy(to, taps[line], (size_t)(width * s->size));
        } else {
            s->down(to, taps + line, weights, s->details.height, width);
        }
    }
}

static void pad_lines(const stencil *s, const strip *part, int lines)
{
    for (int line = 0; line < lines; line++) {
        if (part->x == 0) {
            pad_elements(s, line_at(s, part, line, 0), s->beyond, -s->reach, s->reach);
        }
        if (part->end + s->reach > s->width) {
            pad_elements(s, line_at(s, part, line, s->width), s->beyond + s->reach, 0,
                         part->end + s->reach - s->width);
        }
    }
}

static void run_along(const stencil *s, const strip *part, int line, const void *weights, char *row,
                      const void **taps)
{
    const np_stencil_details *d = &s->details;
    int64_t x = part->x;
    if (s->is_even_along) {
        x += s->kernels->even_along((float *)(void *)row + x,
                                    (const float *)(void *)line_at(s, part, line, x), weights,
                                    d->width, s->channels, part->end - x);
    }
    int count = 0;
    for (int r = 0; x < part->end && r < (d->kind == NP_STENCIL_DENSE ? d->height : 1); r++) {
        const char *left = line_at(s, part, line + r, x - s->reach);
        for (int k = 0; k < d->width; k++) {
            taps[count++] = left + k * s->channels * s->size;
        }
    }
    if (count) {
        s->along(row + x * s->size, taps, weights, count, part->end - x);
    }
}

int64_t np_stencil_run(const stencil *s, const np_rows *source, const void *weights,
                       const np_rows *result, int64_t y, int count, int64_t x, char *scratch)
{
    const np_stencil_details *d = &s->details;
    bool dense = d->kind == NP_STENCIL_DENSE;
    int window_lines = dense ? d->height : 1;
    const void *along_weights =
        d->kind == NP_STENCIL_SEPARABLE ? (const char *)weights + d->height * s->size : weights;
    const void **taps = (const void **)(void *)(scratch + s->taps_offset);
    strip part = {x, np_least(x + s->strip, s->width), .lines = scratch};
    part.first = np_most(part.x - s->margin, 0);
    part.last = np_least(part.end + s->margin, s->width);
    for (int k = 0; k < d->height + count - 1; k++) {
        int64_t row = inside((np_border)d->border, y + k - d->height / 2, s->rows);
        taps[k] = row < 0 ? s->zeros : np_row(source, row) + part.first * s->size;
    }
    fill_lines(s, &part, taps, weights, count + window_lines - 1);
    pad_lines(s, &part, count + window_lines - 1);
    for (int line = 0; line < count; line++) {
        run_along(s, &part, line, along_weights, np_row(result, y + line), taps);
    }
    return part.end < s->width ? part.end : 0;
}

static nk_pass pass_of(const np_stencil_details *d, np_symmetry symmetry, int taps)
{
    if (d->kind == NP_STENCIL_MIN || d->kind == NP_STENCIL_MAX) {
        return d->kind == NP_STENCIL_MIN ? NK_PASS_MIN : NK_PASS_MAX;
    }
    if (d->kind == NP_STENCIL_DENSE || symmetry == NP_NO_SYMMETRY || taps < 3 || taps % 2 == 0) {
        return NK_PASS_WEIGHTED;
    }
    return symmetry == NP_EVEN ? NK_PASS_EVEN : NK_PASS_ODD;
}

/* Each source is relative to the end of the row that it pads. */
static void find_padding(np_sink *sink, stencil *s)
{
    s->beyond = NP_NEW(sink->keep, int64_t, 2 * s->reach);
    int64_t pixels = s->width / s->channels;
    for (int64_t i = 0; i < s->reach; i++) {
        np_border border = (np_border)s->details.border;
        int64_t before = inside(border, i / s->channels - s->details.width / 2, pixels);
        int64_t after = inside(border, pixels + i / s->channels, pixels);
        s->beyond[i] = before * s->channels + i % s->channels;
        s->beyond[s->reach + i] = (after - pixels) * s->channels + i % s->channels;
    }
}

np_stencil_code np_stencil_compile(np_sink *sink, const np_stage *stage)
{
    const np_stencil_details *d = stage->details;
    const np_access *image = &stage->result;
    const nk_stencil *kernels = sink->context->kernels->stencil;
    const nk_pass_kernel *passes = image->type == NEAP_F32 ? kernels->f32 : kernels->f64;
    nk_pass down = pass_of(d, (np_symmetry)d->vertical_symmetry, d->height);
    nk_pass along = pass_of(d, (np_symmetry)d->horizontal_symmetry, d->width);
    stencil *s = NP_NEW(sink->keep, stencil, 1);
    s->details = *d;
    s->down = passes[down];
    s->along = passes[along];
    s->kernels = kernels;
    s->is_even_down = s->down == kernels->f32[NK_PASS_EVEN];
    s->is_even_along = s->along == kernels->f32[NK_PASS_EVEN];
    s->rows = image->shape[0];
    s->channels = image->rank > 2 ? image->shape[2] : 1;
    s->width = image->shape[1] * s->channels;
    s->size = (int64_t)neap_type_size(image->type);
    if (!NP_MUL_FITS(s->channels, d->width / 2, &s->reach) || s->reach > INT32_MAX) {
        np_raise(sink->trap, NEAP_ERROR_LIMIT, "a stencil's window is too wide for its image");
    }
    /* A reflection at the right end reads one pixel further back than the window does. */
    s->margin = np_round_up(s->reach + np_most(s->channels, NK_LINE_SLACK), ALIGNED_ELEMENTS);
    bool whole_rows = d->border == NP_BORDER_WRAP || s->margin > STRIP / 8;
    s->strip = whole_rows ? s->width : np_least(STRIP, s->width);
    s->pitch = np_round_up(s->strip, ALIGNED_ELEMENTS) + 2 * s->margin;
    find_padding(sink, s);
    if (d->border == NP_BORDER_CONSTANT) {
        s->zeros = np_region_allocate(sink->keep, (size_t)s->pitch, (size_t)s->size);
    }
    bool dense = d->kind == NP_STENCIL_DENSE;
    int64_t lines = NP_STENCIL_ROWS + (dense ? d->height - 1 : 0);
    int64_t taps = dense ? (int64_t)d->height * d->width : (int64_t)d->height + d->width;
    s->taps_offset = (size_t)np_working_bytes(sink, lines, s->pitch * s->size);
    double cycles = (double)s->width * (double)(taps + 4) * (image->type == NEAP_F32 ? 0.07 : 2);
    return (np_stencil_code){s, s->taps_offset + (size_t)(taps + NP_STENCIL_ROWS) * sizeof(void *),
                             cycles};
}
