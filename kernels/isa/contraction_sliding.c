/* Depthwise convolution where the window slides by one pixel, so that each load serves several
 * outputs. Every sum still takes its taps in order. */
#include "kernels/isa/contraction_tiles.h"

enum { WIDTH = 3, PIXELS = 6, FEWEST_PIXELS = 4, VECTORS = 2, COLUMNS = VECTORS * NK_LANES };

typedef nk_f32 tile_sums[PIXELS][VECTORS];

NK_INLINE void take_line(tile_sums sums, int pixels, int vectors, const float *source, int64_t step,
                         const float *weights, int64_t weight_step)
{
    NK_UNROLLED
    for (int v = 0; v < vectors; v++) {
        nk_f32 taps[WIDTH];
        NK_UNROLLED
        for (int t = 0; t < WIDTH; t++) {
            taps[t] = nk_f32_load(weights + t * weight_step + v * NK_LANES);
        }
        const float *next = source + v * NK_LANES;
        NK_UNROLLED
        for (int i = 0; i < pixels + WIDTH - 1; i++) {
            nk_f32 x = nk_f32_load(next);
            next = nk_opaque(next + step);
            NK_UNROLLED
            for (int t = 0; t < WIDTH; t++) {
                if (i - t >= 0 && i - t < pixels) {
                    sums[i - t][v] = nk_f32_accumulate(sums[i - t][v], x, taps[t]);
                }
            }
        }
    }
}

NK_INLINE void slide(int pixels, int vectors, const nk_block *restrict block, const nk_pair *rows,
                     int64_t first, int64_t end)
{
    const nk_pair *taps = block->taps;
    int64_t step = taps[1].source - taps[0].source, weight_step = taps[1].partner - taps[0].partner;
    int64_t result_step = rows[1].partner - rows[0].partner;
    for (int64_t column = first; column < end; column += vectors * NK_LANES) {
        const float *source = (const float *)block->source + rows->source + column;
        const float *weights = (const float *)block->weights + nk_weight_column(block, column);
        tile_sums sums;
        NK_UNROLLED
        for (int i = 0; i < pixels; i++) {
            NK_UNROLLED
            for (int v = 0; v < vectors; v++) {
                sums[i][v] = nk_f32_zero();
            }
        }
        for (const nk_pair *tap = taps; tap < taps + block->tap_count; tap += WIDTH) {
            take_line(sums, pixels, vectors, source + tap->source, step, weights + tap->partner,
                      weight_step);
        }
        nk_f32 bias[VECTORS];
        NK_UNROLLED
        for (int v = 0; v < vectors; v++) {
            bias[v] = block->bias ? nk_f32_load((const float *)block->bias + column + v * NK_LANES)
                                  : nk_f32_splat(-0.0F);
        }
        float *result = (float *)block->result + rows->partner + column;
        NK_UNROLLED
        for (int i = 0; i < pixels; i++) {
            NK_UNROLLED
            for (int v = 0; v < vectors; v++) {
                nk_f32_store(result + i * result_step + v * NK_LANES,
                             nk_f32_add(sums[i][v], bias[v]));
            }
        }
    }
}

NK_INLINE void slide_all(int pixels, const nk_block *block, const nk_pair *rows, int64_t columns)
{
    int64_t paired = columns / COLUMNS * COLUMNS;
    slide(pixels, VECTORS, block, rows, 0, paired);
    slide(pixels, 1, block, rows, paired, columns);
}

static bool taps_form_lines(const nk_block *block)
{
    const nk_pair *taps = block->taps;
    bool even = block->tap_count > 0 && block->tap_count % WIDTH == 0;
    for (int64_t t = 1; even && t < block->tap_count; t++) {
        even = t % WIDTH == 0 ||
               nk_moves_by(taps + t - 1, (nk_pair){taps[1].source - taps[0].source,
                                                   taps[1].partner - taps[0].partner});
    }
    return even;
}

/* How many rows from this one to take as one tile; 0 if too few follow each other as the taps do.
 */
static int64_t sliding_rows(const nk_block *block, int64_t row)
{
    const nk_pair *rows = block->rows + row;
    int64_t most = block->row_count - row, run = 1;
    while (run < most && run < PIXELS + FEWEST_PIXELS &&
           nk_moves_by(rows + run - 1, (nk_pair){block->taps[1].source - block->taps[0].source,
                                                 rows[1].partner - rows[0].partner})) {
        run++;
    }
    if (run >= 2 * FEWEST_PIXELS) {
        return run - FEWEST_PIXELS;
    }
    return run < FEWEST_PIXELS ? 0 : run < PIXELS ? run : PIXELS;
}

static void take_without_sliding(const nk_block *block, int64_t row, int64_t end, int64_t column)
{
    if (row == end || column == block->columns) {
        return;
    }
    nk_block rest = *block;
    rest.source = (const float *)block->source + column;
    rest.weights = (const float *)block->weights + nk_weight_column(block, column);
    rest.bias = block->bias ? (const float *)block->bias + column : NULL;
    rest.result = (float *)block->result + column;
    rest.columns -= column;
    rest.rows += row;
    rest.row_count = end - row;
    NK_PER_ISA(nk_depthwise_anywhere)(&rest);
}

void NK_PER_ISA(nk_depthwise_f32)(const nk_block *block)
{
    if (2 * block->columns <= NK_LANES && block->row_count > 1 &&
        nk_moves_by(block->rows, (nk_pair){block->columns, block->columns})) {
        NK_PER_ISA(nk_depthwise_narrow)(block);
        return;
    }
    int64_t columns = block->columns / NK_LANES * NK_LANES, done = 0;
    bool slides = columns > 0 && taps_form_lines(block);
    for (int64_t row = 0; slides && row < block->row_count;) {
        int64_t pixels = sliding_rows(block, row);
        if (pixels == 0) {
            row++;
            continue;
        }
        take_without_sliding(block, done, row, 0);
        if (pixels == PIXELS) {
            slide_all(PIXELS, block, block->rows + row, columns);
        } else if (pixels == PIXELS - 1) {
            slide_all(PIXELS - 1, block, block->rows + row, columns);
        } else {
            slide_all(FEWEST_PIXELS, block, block->rows + row, columns);
        }
        take_without_sliding(block, row, row + pixels, columns);
        done = row += pixels;
    }
    take_without_sliding(block, done, block->row_count, 0);
}
