#include "backends/cpu/contraction/weights.h"

#include "backends/cpu/contraction/derived.h"
#include "backends/cpu/contraction/repack.h"

#include "kernels/transpose.h"

#include <string.h>

/* An item of work is some lines of one tap of one panel. Where the next item goes on along the same
 * lines, few enough of them for the CPU to fetch each ahead. */
#define LINES_ALONG 256
#define LINES_ACROSS 16

typedef struct packing {
    np_weight_layout layout;
    nk_transpose_block transpose;
    int64_t size;  /* of an element */
    int64_t pitch; /* the columns of a panel */
    int64_t lines, panels, chunks, items;
    int64_t offset; /* of a constant, in bytes */
} packing;

int64_t np_stack_count(const np_stack *stack)
{
    int64_t count = 1;
    for (int i = 0; i < stack->rank; i++) {
        count *= stack->axes[i].count;
    }
    return count;
}

int64_t np_stack_offset(const np_stack *stack, int64_t index)
{
    int64_t offset = 0;
    for (int64_t i = stack->rank - 1; i >= 0 && index > 0; i--) {
        offset += index % stack->axes[i].count * stack->axes[i].step;
        index /= stack->axes[i].count;
    }
    return offset;
}

static void copy_line(char *to, const char *from, int64_t count, int64_t step, int64_t size)
{
    if (step == 1 && count * size % NP_ALIGNMENT == 0) {
        for (int64_t at = 0; at < count * size; at += NP_ALIGNMENT) {
            memcpy(to + at, from + at, NP_ALIGNMENT);
        }
    } else if (step == 1) {
        memcpy(to, from, (size_t)(count * size));
    } else if (size == 4) {
        for (int64_t i = 0; i < count; i++) {
            memcpy(to + i * 4, from + i * step * 4, 4);
        }
    } else {
        for (int64_t i = 0; i < count; i++) {
            memcpy(to + i * 8, from + i * step * 8, 8);
        }
    }
}

static void copy_lines(const packing *p, char *to, const char *from, int64_t lines, int64_t columns)
{
    const np_weight_layout *layout = &p->layout;
    if (columns < p->pitch) {
        memset(to, 0, (size_t)(lines * p->pitch * p->size));
    }
    if (layout->depth.step == 1 && layout->columns.step != 1) {
        p->transpose(to, p->pitch, from, layout->columns.step, lines, columns);
        return;
    }
    for (int64_t k = 0; k < lines; k++) {
        copy_line(to + k * p->pitch * p->size, from + k * layout->depth.step * p->size, columns,
                  layout->columns.step, p->size);
    }
}

static void pack_items(const void *user, char *to, const char *from, int64_t first, int64_t end)
{
    const packing *p = user;
    const np_weight_layout *layout = &p->layout;
    for (int64_t item = first; item < end; item++) {
        int64_t tap = item % layout->taps.count, rest = item / layout->taps.count;
        int64_t panel = rest % p->panels;
        rest /= p->panels;
        int64_t k = rest % p->chunks * p->lines, matrix = rest / p->chunks;
        int64_t column = panel * p->pitch;
        int64_t source = np_stack_offset(&layout->stack, matrix) + tap * layout->taps.step +
                         k * layout->depth.step + column * layout->columns.step;
        int64_t line =
            ((matrix * p->panels + panel) * layout->taps.count + tap) * layout->depth.count + k;
        copy_lines(p, to + line * p->pitch * p->size, from + source * p->size,
                   np_least(p->lines, layout->depth.count - k),
                   np_least(p->pitch, layout->columns.count - column));
    }
}

static int64_t packed_bytes(np_sink *sink, const packing *p)
{
    const np_weight_layout *layout = &p->layout;
    const int64_t factors[] = {np_stack_count(&layout->stack), p->panels, layout->taps.count,
                               layout->depth.count, p->pitch};
    int64_t bytes = p->size;
    for (size_t i = 0; i < NP_COUNT(factors); i++) {
        bytes = np_working_bytes(sink, factors[i], bytes);
    }
    return bytes;
}

static void fill_panels(const void *user, const void *source, void *result)
{
    const packing *p = user;
    pack_items(p, result, (const char *)source + p->offset, 0, p->items);
}

static const void *pack_constant(np_sink *sink, const np_access *operand, packing *p, int64_t bytes)
{
    p->offset = operand->offset * p->size;
    struct {
        char form[8];
        int64_t offset, size, pitch;
        np_weight_layout layout;
    } recipe = {"panels", p->offset, p->size, p->pitch, p->layout};
    return np_derive(sink, &(np_derivation){operand->buffer, &recipe, sizeof recipe, (size_t)bytes,
                                            fill_panels, p});
}

static np_weights pack(np_sink *sink, const nk_contraction *kernels, const np_access *operand,
                       const np_weight_layout *layout)
{
    packing p = {.layout = *layout, .size = (int64_t)neap_type_size(operand->type)};
    p.transpose = sink->context->kernels->transpose->block[p.size == 4 ? 2 : 3];
    p.pitch = np_panel_pitch(kernels, layout->columns.count);
    p.panels = np_ceil_div(layout->columns.count, p.pitch);
    p.lines = layout->columns.step == 1 && p.panels > 1 ? LINES_ACROSS : LINES_ALONG;
    p.chunks = np_ceil_div(layout->depth.count, p.lines);
    int64_t bytes = packed_bytes(sink, &p), matrices = np_stack_count(&layout->stack);
    p.items = matrices * p.chunks * p.panels * layout->taps.count;

    np_weights weights = {.weight_step = p.pitch,
                          .panel_step = layout->taps.count * layout->depth.count * p.pitch};
    weights.stack = (np_stack){1, {{matrices, p.panels * weights.panel_step}}};
    if (bytes == 0) {
        weights.constant = np_region_bulk(sink->keep, 1);
    } else if (operand->buffer->kind == NP_BUFFER_CONSTANT) {
        weights.constant = pack_constant(sink, operand, &p, bytes);
    } else {
        weights.buffer = np_repack(sink, operand,
                                   &(np_repacking){pack_items, &p, sizeof p, p.items, bytes,
                                                   (double)bytes / 8 + (double)p.items * 50});
    }
    return weights;
}

np_weights np_weights_in_place(const nk_contraction *kernels, const np_access *operand,
                               const np_weight_layout *layout)
{
    return (np_weights){.buffer = operand->buffer,
                        .place.offset = operand->offset * (int64_t)neap_type_size(operand->type),
                        .stack = layout->stack,
                        .weight_step = layout->depth.step,
                        .panel_step = kernels->panel_columns * layout->columns.step};
}

np_weights np_weights_prepare(np_sink *sink, const nk_contraction *kernels,
                              const np_access *operand, const np_weight_layout *layout,
                              bool in_place)
{
    bool readable = layout->taps.count == 1 && layout->columns.step == 1 &&
                    layout->columns.count % kernels->lanes == 0;
    if (!in_place || !readable || operand->buffer->kind == NP_BUFFER_CONSTANT) {
        return pack(sink, kernels, operand, layout);
    }
    return np_weights_in_place(kernels, operand, layout);
}

void np_weights_use(np_sink *sink, np_weights *weights)
{
    if (weights->buffer) {
        weights->place.slot = np_sink_use(sink, weights->buffer, false, 0).slot;
    }
}
