/* The f32 kernels whose channels do not mix: depthwise convolution and pooling. */
#include "kernels/isa/contraction_tiles.h"

#include <math.h>

enum { PIXELS = 4 };

typedef nk_f32 tile_values[PIXELS][NK_PANEL_VECTORS];

typedef struct tile_shape {
    nk_block_kind kind;
    int rows, vectors, lanes;
} tile_shape;

NK_INLINE void take_in(tile_values values, tile_shape shape, const float *const *sources,
                       nk_pair tap, const float *weights)
{
    NK_UNROLLED
    for (int v = 0; v < shape.vectors; v++) {
        nk_f32 weight = nk_f32_zero();
        if (shape.kind == NK_BLOCK_DEPTHWISE) {
            weight = nk_f32_load(weights + tap.partner + v * NK_LANES);
        }
        NK_UNROLLED
        for (int r = 0; r < shape.rows; r++) {
            nk_f32 x = nk_load_lanes(sources[r] + tap.source + v * NK_LANES, shape.lanes);
            values[r][v] = shape.kind == NK_BLOCK_DEPTHWISE ? nk_f32_fma(x, weight, values[r][v])
                           : shape.kind == NK_BLOCK_MAX     ? nk_f32_max(values[r][v], x)
                                                            : nk_f32_add(values[r][v], x);
        }
    }
}

NK_INLINE void finish(tile_values values, tile_shape shape, const nk_block *block,
                      float *const *results, int64_t column)
{
    const float *bias = shape.kind == NK_BLOCK_DEPTHWISE ? block->bias : NULL;
    nk_f32 divisor = nk_f32_splat((float)block->divisor);
    NK_UNROLLED
    for (int v = 0; v < shape.vectors; v++) {
        int64_t at = column + v * NK_LANES;
        /* Adding -0 changes nothing. */
        nk_f32 addend = bias ? nk_load_lanes(bias + at, shape.lanes) : nk_f32_splat(-0.0F);
        NK_UNROLLED
        for (int r = 0; r < shape.rows; r++) {
            nk_f32 value = shape.kind == NK_BLOCK_DEPTHWISE ? nk_f32_add(values[r][v], addend)
                           : shape.kind == NK_BLOCK_AVERAGE ? nk_f32_div(values[r][v], divisor)
                                                            : values[r][v];
            nk_store_lanes(results[r] + at, value, shape.lanes);
        }
    }
}

NK_INLINE void tile(tile_shape shape, const nk_block *block, const nk_pair *rows, int64_t column)
{
    tile_values values;
    const float *sources[PIXELS];
    float *results[PIXELS];
    NK_UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        sources[r] = (const float *)block->source + rows[r].source + column;
        results[r] = (float *)block->result + rows[r].partner;
        NK_UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            values[r][v] = nk_f32_splat(shape.kind == NK_BLOCK_MAX ? -INFINITY : 0.0F);
        }
    }
    const float *weights = block->weights;
    if (shape.kind == NK_BLOCK_DEPTHWISE) {
        weights += nk_weight_column(block, column);
    }
    for (int64_t t = 0; t < block->tap_count; t++) {
        take_in(values, shape, sources, block->taps[t], weights);
    }
    finish(values, shape, block, results, column);
}

NK_INLINE void all_columns(nk_block_kind kind, int height, const nk_block *block,
                           const nk_pair *rows)
{
    int64_t column = 0;
    for (; column + NK_PANEL <= block->columns; column += NK_PANEL) {
        tile((tile_shape){kind, height, NK_PANEL_VECTORS, NK_LANES}, block, rows, column);
    }
    for (; column < block->columns; column += NK_LANES) {
        int64_t left = block->columns - column;
        int lanes = nk_lanes_for(left);
        tile((tile_shape){kind, height, 1, lanes}, block, rows, column);
    }
}

NK_INLINE void all_rows(nk_block_kind kind, const nk_block *given)
{
    const nk_block block = *given; /* a copy, which no store can be taken to change */
    int64_t row = 0;
    for (; row + PIXELS <= block.row_count; row += PIXELS) {
        all_columns(kind, PIXELS, &block, block.rows + row);
    }
    for (; row < block.row_count; row++) {
        all_columns(kind, 1, &block, block.rows + row);
    }
}

void NK_PER_ISA(nk_depthwise_anywhere)(const nk_block *block)
{
    all_rows(NK_BLOCK_DEPTHWISE, block);
}

void NK_PER_ISA(nk_average_f32)(const nk_block *block)
{
    all_rows(NK_BLOCK_AVERAGE, block);
}

void NK_PER_ISA(nk_max_f32)(const nk_block *block)
{
    all_rows(NK_BLOCK_MAX, block);
}
