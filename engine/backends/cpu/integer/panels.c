#include "backends/cpu/integer/panels.h"

#include "backends/cpu/contraction/derived.h"
#include "backends/cpu/contraction/repack.h"
#include "backends/cpu/integer/taming.h"

#include <string.h>

/* Adding the excess costs the same for fewer rows, as it holds rows in the lanes of a vector. */
#define FEWEST_TAMED_ROWS 8

/* It has no padding, since it is also the key of packed constants. */
typedef struct recipe {
    char form[16];
    np_weight_layout layout;
    int64_t offset, panel_columns, is_unsigned;
    int64_t excess_bytes; /* 0 unless the weights are tamed */
} recipe;

typedef struct packing {
    recipe recipe;
    const nk_integer *kernels;
    np_panels panels;
    int64_t count; /* of panels */
    char *spare;   /* room for the sums and weights of one panel, while planning */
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
static bool pack_panel(const packing *p, const uint8_t *source, int64_t index, int8_t *panel,
                       int32_t *sums)
{
    const np_weight_layout *layout = &p->recipe.layout;
    int64_t width = p->recipe.panel_columns, first = index * width, quads = p->panels.quads;
    int64_t column = first % p->panels.columns;
    int64_t columns = np_least(width, layout->columns.count - column);
    const uint8_t *from = source + np_stack_offset(&layout->stack, first / p->panels.columns) +
                          column * layout->columns.step;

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
    return p->kernels->survey(panel, quads, sums);
}

static int8_t *panel_at(const packing *p, char *packed, int64_t index)
{
    return (int8_t *)packed + p->panels.data_at +
           index * p->recipe.panel_columns * 4 * p->panels.quads;
}

static bool pack_in_place(const packing *p, char *packed, const uint8_t *source, int64_t index)
{
    int32_t *sums = (int32_t *)(packed + p->panels.sums_at) + index * p->recipe.panel_columns;
    return pack_panel(p, source, index, panel_at(p, packed, index), sums);
}

/* The first byte says whether all panels were tame. */
static void pack_constant(const void *user, const void *source, void *result)
{
    const packing *p = user;
    char *packed = result;
    np_excess_writer writer = {(uint8_t *)packed + p->panels.lists_at,
                               (int64_t *)(packed + p->panels.starts_at)};
    bool tame = true;
    for (int64_t i = 0; i < p->count; i++) {
        tame = pack_in_place(p, packed, (const uint8_t *)source + p->recipe.offset, i) && tame;
        if (p->recipe.excess_bytes > 0) {
            np_tame_panel(&writer, panel_at(p, packed, i), p->recipe.panel_columns,
                          p->panels.quads);
        }
    }
    packed[0] = (char)tame;
}

/* Gives the bytes of the lists as an i64, or 0 if the weights are tame. */
static void measure_excess(const void *user, const void *source, void *result)
{
    const packing *p = user;
    int64_t width = p->recipe.panel_columns, quads = p->panels.quads;
    int8_t *panel = (int8_t *)p->spare + 4 * width;
    np_excess_writer writer = {0};
    int64_t tame = 0;
    for (int64_t i = 0; i < p->count; i++) {
        if (pack_panel(p, (const uint8_t *)source + p->recipe.offset, i, panel,
                       (int32_t *)p->spare)) {
            tame++;
        } else {
            np_tame_panel(&writer, panel, width, quads);
        }
    }
    int64_t empty_lists = tame * width * nk_excess_lists_per_panel(quads);
    *(int64_t *)result = tame < p->count ? writer.bytes + empty_lists : 0;
}

static void pack_some(const void *user, char *to, const char *from, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        pack_in_place(user, to, (const uint8_t *)from, i);
    }
}

static const void *derive(np_sink *sink, const np_access *operand, const packing *p, int64_t bytes,
                          void (*fill)(const void *user, const void *source, void *result))
{
    return np_derive(sink, &(np_derivation){operand->buffer, &p->recipe, sizeof p->recipe,
                                            (size_t)bytes, fill, p});
}

static int64_t excess_bytes(np_sink *sink, const np_access *operand, packing p)
{
    strcpy(p.recipe.form, "integer excess");
    p.spare =
        np_region_bulk(sink->work, (size_t)(4 * p.recipe.panel_columns * (p.panels.quads + 1)));
    return *(const int64_t *)derive(sink, operand, &p, sizeof(int64_t), measure_excess);
}

static void lay_out(np_sink *sink, packing *p)
{
    const np_weight_layout *layout = &p->recipe.layout;
    np_panels *panels = &p->panels;
    panels->quads = nk_quads_for(layout->taps.count * layout->depth.count);
    panels->columns = np_round_up(layout->columns.count, p->recipe.panel_columns);
    int64_t columns = np_stack_count(&layout->stack) * panels->columns;
    int64_t bytes = np_working_bytes(sink, columns, 4 * panels->quads);
    p->count = columns / p->recipe.panel_columns;
    panels->sums_at = NP_ALIGNMENT;
    panels->data_at = panels->sums_at + np_round_up(4 * columns, NP_ALIGNMENT);
    panels->starts_at = panels->lists_at = panels->data_at + bytes;
}

np_panels np_panels_prepare(np_sink *sink, const nk_integer *kernels, const np_access *operand,
                            const np_weight_layout *layout, int64_t rows)
{
    packing p = {{"integer panels", *layout, operand->offset, kernels->panel_columns,
                  operand->type == NEAP_U8},
                 kernels};
    np_panels *panels = &p.panels;
    lay_out(sink, &p);
    if (operand->buffer->kind != NP_BUFFER_CONSTANT) {
        double cycles = (double)panels->lists_at / 3 + (double)p.count * 100;
        panels->memory.buffer =
            np_repack(sink, operand,
                      &(np_repacking){pack_some, &p, sizeof p, p.count, panels->lists_at, cycles});
        panels->method = kernels->saturation ? NP_SPLIT_PRODUCT : NP_PLAIN_PRODUCT;
        return *panels;
    }
    if (kernels->saturation && rows >= FEWEST_TAMED_ROWS) {
        p.recipe.excess_bytes = excess_bytes(sink, operand, p);
    }
    if (p.recipe.excess_bytes > 0) {
        panels->lists_at +=
            p.count * nk_excess_lists_per_panel(panels->quads) * (int64_t)sizeof(int64_t);
    }
    panels->memory.constant =
        derive(sink, operand, &p, panels->lists_at + p.recipe.excess_bytes, pack_constant);
    if (kernels->saturation && !panels->memory.constant[0]) {
        panels->method = p.recipe.excess_bytes > 0 ? NP_TAMED_PRODUCT : NP_SPLIT_PRODUCT;
    }
    return *panels;
}
