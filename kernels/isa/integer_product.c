/* The integer product, on register tiles of a few rows by one panel. */
#include "kernels/isa/integer_parts.h"

/* A saturating dot product needs two more registers than an exact one. */
enum { TILE_ROWS = NK_DOT_SATURATES && NK_REGISTERS < 32 ? 4 : 6 };

/* One pass over the rows keeps this much of a panel in the first cache. */
enum { PASS_LINES = 24 * 1024 / NK_LINE_BYTES };

/* A small tile would feel the cost of its loop. */
enum { UNROLLING = NK_REGISTERS < 32 ? 4 : 1 };

typedef struct pass {
    const uint8_t *source;
    const int8_t *weights;
    const int32_t *start; /* what the sums are added to */
    int32_t *result;
    int64_t source_step, start_step, result_step, rows, columns, lines;
} pass;

typedef struct tile_shape {
    int rows, vectors;
    bool is_whole; /* no lane is past the last column */
} tile_shape;

typedef nk_i32 tile_sums[TILE_ROWS][NK_QUAD_VECTORS];

NK_INLINE void take_in(tile_sums sums, tile_shape shape, const uint8_t *source, int64_t step,
                       const int8_t *line)
{
    nk_i32 weights[NK_QUAD_VECTORS];
    NK_UNROLLED
    for (int v = 0; v < shape.vectors; v++) {
        weights[v] = nk_quads_load(line + v * NK_VECTOR_BYTES);
    }
    NK_UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        nk_i32 factor = nk_quads_splat(source + r * step);
        NK_UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            sums[r][v] = nk_quads_dot_offset(sums[r][v], factor, weights[v]);
        }
    }
}

NK_INLINE void finish(tile_sums sums, tile_shape shape, const pass *p, int64_t row)
{
    int32_t *result = p->result + row * p->result_step;
    const int32_t *start = p->start + row * p->start_step;
    NK_UNROLLED
    for (int r = 0; r < shape.rows; r++, result += p->result_step, start += p->start_step) {
        NK_UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            int64_t columns =
                shape.is_whole || v < shape.vectors - 1 ? NK_LANES : p->columns - v * NK_LANES;
            nk_i32 sum = nk_i32_add(sums[r][v], nk_load_sums(start + v * NK_LANES, columns));
            nk_store_sums(result + v * NK_LANES, sum, columns);
        }
    }
}

NK_INLINE void tile(tile_shape shape, const pass *p, int64_t row)
{
    tile_sums sums;
    NK_UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        NK_UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            sums[r][v] = nk_i32_zero();
        }
    }
    const uint8_t *source = p->source + row * p->source_step;
    const int8_t *line = p->weights, *end = line + p->lines * NK_LINE_BYTES;
    while (UNROLLING > 1 && shape.is_whole && end - line >= UNROLLING * NK_LINE_BYTES) {
        NK_UNROLLED
        for (int i = 0; i < UNROLLING; i++) {
            take_in(sums, shape, source + 4 * i, p->source_step, line + i * NK_LINE_BYTES);
        }
        line += UNROLLING * NK_LINE_BYTES;
        source += UNROLLING * 4;
    }
    for (; line < end; line += NK_LINE_BYTES, source += 4) {
        take_in(sums, shape, source, p->source_step, line);
    }
    finish(sums, shape, p, row);
}

NK_INLINE int64_t tiles_from(int64_t row, tile_shape shape, const pass *p)
{
    for (; row + shape.rows <= p->rows; row += shape.rows) {
        tile(shape, p, row);
    }
    return row;
}

static __attribute__((noinline)) int64_t whole_tiles(const pass *given)
{
    const pass p = *given; /* a copy, which no store can be taken to change */
    return tiles_from(0, (tile_shape){TILE_ROWS, NK_QUAD_VECTORS, true}, &p);
}

#if NK_REGISTERS >= 32
#define EACH_WIDTH(X) X(1) X(2) X(3) X(4)
#else
#define EACH_WIDTH(X) X(1) X(2)
#endif

#define DEFINE_PASS(vectors)                                        \
    static void pass_of_##vectors(const pass *p, int64_t row)       \
    {                                                               \
        row = tiles_from(row, (tile_shape){TILE_ROWS, vectors}, p); \
        row = tiles_from(row, (tile_shape){2, vectors}, p);         \
        tiles_from(row, (tile_shape){1, vectors}, p);               \
    }
EACH_WIDTH(DEFINE_PASS)

#define NAME_PASS(vectors) pass_of_##vectors,
static void (*const passes[NK_QUAD_VECTORS])(const pass *p, int64_t row) = {EACH_WIDTH(NAME_PASS)};

void NK_PER_ISA(nk_integer_panel)(const nk_integer_block *block, int64_t column,
                                  const int32_t *start, int64_t step)
{
    int64_t left = block->columns - column, quads = block->source.quads;
    pass p = {.start = start,
              .result = block->result + column,
              .source_step = block->source.step,
              .start_step = step,
              .result_step = block->result_step,
              .rows = block->source.count,
              .columns = left < NK_QUAD_COLUMNS ? left : NK_QUAD_COLUMNS};
    for (int64_t done = 0; done < quads; done += p.lines) {
        p.source = block->source.first + 4 * done;
        p.weights = block->weights + 4 * column * quads + done * NK_LINE_BYTES;
        p.lines = quads - done < PASS_LINES ? quads - done : PASS_LINES;
        int64_t row = left >= NK_QUAD_COLUMNS && p.rows >= TILE_ROWS ? whole_tiles(&p) : 0;
        if (row < p.rows) {
            passes[(p.columns - 1) / NK_LANES](&p, row);
        }
        p.start = p.result;
        p.start_step = p.result_step;
    }
}

void NK_PER_ISA(nk_integer_product)(const nk_integer_block *block)
{
    for (int64_t column = 0; column < block->columns; column += NK_QUAD_COLUMNS) {
        int32_t start[NK_QUAD_COLUMNS];
        for (int at = 0; at < NK_QUAD_COLUMNS; at += NK_LANES) {
            nk_i32_store(start + at, nk_zero_terms(block, column + at));
        }
        NK_PER_ISA(nk_integer_panel)(block, column, start, 0);
    }
}
