#include "backends/cpu/integer/panels.h"

#include "backends/cpu/contraction/derived.h"

#include <string.h>

/* It has no padding, since it is also the key of packed constants. */
typedef struct recipe {
    char form[16];
    np_weight_layout layout;
    int64_t offset, panel_columns, is_unsigned;
} recipe;

typedef struct packing {
    recipe recipe;
    const nk_integer *kernels;
    np_panels panels;
    int64_t count, per_task; /* of panels */
    np_place from, to;
} packing;

static void place_column(int8_t *to, const uint8_t *from, const packing *p, int64_t first)
{
    const np_extent taps = p->recipe.layout.taps, depth = p->recipe.layout.depth;
    int64_t line = 4 * p->recipe.panel_columns;
    for (int64_t tap = 0, k = first; tap < taps.count; tap++) {
        const uint8_t *weights = from + tap * taps.step;
        for (int64_t i = first; i < depth.count;) {
            int8_t *quad = to + (k >> 2) * line;
            if (k % 4 > 0 || i + 4 > depth.count) {
                memcpy(quad + k++ % 4, weights + i++ * depth.step, 1);
                continue;
            }
            const uint8_t *w = weights + i * depth.step;
            if (depth.step == 1) {
                memcpy(quad, w, 4);
            } else {
                memcpy(quad, (uint8_t[]){*w, w[depth.step], w[2 * depth.step], w[3 * depth.step]},
                       4);
            }
            i += 4;
            k += 4;
        }
    }
}

/* Returns whether the panel is tame. */
static bool pack_panel(const packing *p, char *packed, const uint8_t *source, int64_t index)
{
    const np_weight_layout *layout = &p->recipe.layout;
    int64_t width = p->recipe.panel_columns, first = index * width, quads = p->panels.quads;
    int64_t column = first % p->panels.columns;
    int64_t columns = np_least(width, layout->columns.count - column);
    const uint8_t *from = source + np_stack_offset(&layout->stack, first / p->panels.columns) +
                          column * layout->columns.step;
    int8_t *panel = (int8_t *)packed + p->panels.data_at + first * 4 * quads;

    bool in_lines = layout->taps.count == 1 && layout->columns.step == 1 && columns == width;
    int64_t done = in_lines ? layout->depth.count / 4 : 0;
    p->kernels->interleave(panel, from, layout->depth.step, done);
    memset(panel + done * 4 * width, p->recipe.is_unsigned ? 0x80 : 0,
           (size_t)((quads - done) * 4 * width));
    for (int64_t c = 0; c < columns; c++) {
        place_column(panel + 4 * c, from + c * layout->columns.step, p, 4 * done);
    }
    if (p->recipe.is_unsigned) {
        p->kernels->flip((uint8_t *)panel, quads * 4 * width);
    }
    return p->kernels->survey(panel, quads, (int32_t *)(packed + p->panels.sums_at) + first);
}

/* The first byte says whether all panels are tame. */
static void pack_constant(const void *user, const void *source, void *result)
{
    const packing *p = user;
    bool tame = true;
    for (int64_t i = 0; i < p->count; i++) {
        tame = pack_panel(p, result, (const uint8_t *)source + p->recipe.offset, i) && tame;
    }
    memset(result, tame, (size_t)p->panels.sums_at);
}

static void pack_some(const void *state, const np_task *task)
{
    const packing *p = state;
    int64_t first = task->index * p->per_task;
    for (int64_t i = first; i < np_least(first + p->per_task, p->count); i++) {
        pack_panel(p, np_address(task, p->to), np_address(task, p->from), i);
    }
}

static np_buffer *pack_on_each_run(np_sink *sink, const np_access *operand, packing p,
                                   int64_t bytes)
{
    np_buffer *buffer = np_sink_temporary(sink, bytes);
    double cycles = (double)bytes / 3 + (double)p.count * 100;
    p.per_task = np_items_per_task(cycles / (double)p.count);
    p.from = np_sink_read(sink, operand);
    p.to = np_sink_use(sink, buffer, true, 0);
    np_sink_add(sink, &(np_step){.run = pack_some,
                                 .state = np_region_copy(sink->keep, &p, sizeof p),
                                 .task_count = np_ceil_div(p.count, p.per_task),
                                 .cycles = cycles,
                                 .kernel = "pack"});
    return buffer;
}

np_panels np_panels_prepare(np_sink *sink, const nk_integer *kernels, const np_access *operand,
                            const np_weight_layout *layout)
{
    packing p = {{"integer panels", *layout, operand->offset, kernels->panel_columns,
                  operand->type == NEAP_U8},
                 kernels};
    p.panels.quads = np_ceil_div(layout->taps.count * layout->depth.count, 4);
    p.panels.columns = np_round_up(layout->columns.count, kernels->panel_columns);
    int64_t columns = np_stack_count(&layout->stack) * p.panels.columns, bytes = 0;
    if (!NP_MUL_FITS(columns, 4 * p.panels.quads + 4, &bytes) || bytes > INT64_MAX / 2) {
        np_raise(sink->trap, NEAP_ERROR_LIMIT, "the packed weights would exceed 2^62 bytes");
    }
    p.count = columns / kernels->panel_columns;
    p.panels.sums_at = NP_ALIGNMENT;
    p.panels.data_at = p.panels.sums_at + np_round_up(4 * columns, NP_ALIGNMENT);
    bytes = p.panels.data_at + columns * 4 * p.panels.quads;

    if (operand->buffer->kind != NP_BUFFER_CONSTANT) {
        p.panels.memory.buffer = pack_on_each_run(sink, operand, p, bytes);
        return p.panels;
    }
    p.panels.memory.constant =
        np_derive(sink, &(np_derivation){operand->buffer, &p.recipe, sizeof p.recipe, (size_t)bytes,
                                         pack_constant, &p});
    p.panels.is_tame = p.panels.memory.constant[0];
    return p.panels;
}
