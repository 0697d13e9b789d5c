/* The integer product, on register tiles of a few rows by one panel. */
#include "kernels/isa/integer_parts.h"

#define UNROLLED _Pragma("GCC unroll 8")

typedef enum form {
    QUADS,  /* bytes by bytes */
    PAIRS,  /* 16-bit halves by 16-bit halves */
    HALVING /* 16-bit halves by bytes, which are widened in registers */
} form;

/* A saturating dot product needs two more registers than the others. */
enum { MOST_ROWS = 6, QUAD_ROWS = NK_DOT_SATURATES && NK_REGISTERS < 32 ? 4 : MOST_ROWS };

/* Some lines of one panel, for all rows. */
typedef struct pass {
    const uint8_t *source;
    const int8_t *weights;
    const int32_t *start; /* of each column's sums; or NULL, to go on from the result */
    int32_t *result;
    int64_t source_step, result_step, rows, columns, lines;
} pass;

typedef struct tile_shape {
    form form;
    int rows, vectors;
} tile_shape;

typedef nk_i32 tile_sums[MOST_ROWS][NK_QUAD_VECTORS];

NK_INLINE int64_t columns_in(tile_shape shape, const pass *p, int vector)
{
    return vector < shape.vectors - 1 ? NK_LANES : p->columns - vector * NK_LANES;
}

NK_INLINE void take_in(tile_sums sums, tile_shape shape, const uint8_t *source, int64_t step,
                       const nk_i32 *weights)
{
    UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        nk_i32 factor = nk_quads_splat(source + r * step);
        UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            sums[r][v] = shape.form == QUADS ? nk_quads_dot(sums[r][v], factor, weights[v])
                                             : nk_i32_dot_pairs(sums[r][v], factor, weights[v]);
        }
    }
}

NK_INLINE void take_line(tile_sums sums, tile_shape shape, const uint8_t *source, int64_t step,
                         const int8_t *line)
{
    nk_i32 weights[NK_QUAD_VECTORS];
    UNROLLED
    for (int v = 0; v < shape.vectors; v++) {
        weights[v] = nk_quads_load(line + v * NK_VECTOR_BYTES);
    }
#if NK_DOT_SATURATES
    if (shape.form == HALVING) {
        nk_i32 odd[NK_QUAD_VECTORS];
        UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            odd[v] = nk_quads_odd_i8(weights[v]);
            weights[v] = nk_quads_even_i8(weights[v]);
        }
        take_in(sums, shape, source + 4, step, odd);
    }
#endif
    take_in(sums, shape, source, step, weights);
}

NK_INLINE void tile(tile_shape shape, const pass *p, int64_t row)
{
    tile_sums sums;
    int32_t *result = p->result + row * p->result_step;
    UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            sums[r][v] = p->start ? nk_i32_load(p->start + v * NK_LANES)
                                  : nk_load_sums(result + r * p->result_step + v * NK_LANES,
                                                 columns_in(shape, p, v));
        }
    }
    const uint8_t *source = p->source + row * p->source_step;
    const int8_t *line = p->weights, *end = line + p->lines * NK_LINE_BYTES;
    for (; line < end; line += NK_LINE_BYTES, source += shape.form == HALVING ? 8 : 4) {
        take_line(sums, shape, source, p->source_step, line);
    }
    UNROLLED
    for (int r = 0; r < shape.rows; r++) {
        UNROLLED
        for (int v = 0; v < shape.vectors; v++) {
            nk_store_sums(result + r * p->result_step + v * NK_LANES, sums[r][v],
                          columns_in(shape, p, v));
        }
    }
}

NK_INLINE int64_t tiles_from(int64_t row, tile_shape shape, const pass *p)
{
    for (; row + shape.rows <= p->rows; row += shape.rows) {
        tile(shape, p, row);
    }
    return row;
}

NK_INLINE void all_rows(form kind, int vectors, const pass *given)
{
    const pass p = *given; /* a copy, which no store can be taken to change */
    int64_t row = 0;
    if (kind != HALVING) {
        row =
            tiles_from(row, (tile_shape){kind, kind == QUADS ? QUAD_ROWS : MOST_ROWS, vectors}, &p);
    }
    row = tiles_from(row, (tile_shape){kind, 2, vectors}, &p);
    tiles_from(row, (tile_shape){kind, 1, vectors}, &p);
}

typedef void (*pass_kernel)(const pass *p);

#if NK_REGISTERS >= 32
#define EACH_WIDTH(X, kind) X(kind, 1) X(kind, 2) X(kind, 3) X(kind, 4)
#else
#define EACH_WIDTH(X, kind) X(kind, 1) X(kind, 2)
#endif

#if NK_DOT_SATURATES
#define EACH_KERNEL(X) EACH_WIDTH(X, QUADS) EACH_WIDTH(X, PAIRS) EACH_WIDTH(X, HALVING)
#else
#define EACH_KERNEL(X) EACH_WIDTH(X, QUADS)
#endif

#define DEFINE_KERNEL(kind, vectors)                   \
    static void pass_##kind##_##vectors(const pass *p) \
    {                                                  \
        all_rows(kind, vectors, p);                    \
    }
EACH_KERNEL(DEFINE_KERNEL)

#define NAME_KERNEL(kind, vectors) [kind][(vectors)-1] = pass_##kind##_##vectors,
static const pass_kernel kernels[][NK_QUAD_VECTORS] = {EACH_KERNEL(NAME_KERNEL)};

#if NK_DOT_SATURATES
NK_INLINE void widen_weights(pass *p, int8_t *to)
{
    const int8_t *line = p->weights, *end = line + p->lines * NK_LINE_BYTES;
    p->weights = to;
    p->lines *= 2;
    for (; line < end; line += NK_LINE_BYTES, to += 2 * NK_LINE_BYTES) {
        UNROLLED
        for (int at = 0; at < NK_LINE_BYTES; at += NK_VECTOR_BYTES) {
            nk_i32 quads = nk_quads_load(line + at);
            nk_quads_store(to + at, nk_quads_even_i8(quads));
            nk_quads_store(to + at + NK_LINE_BYTES, nk_quads_odd_i8(quads));
        }
    }
}
#endif

NK_INLINE void one_panel(form kind, const nk_integer_block *block, int64_t column)
{
    int32_t start[NK_QUAD_COLUMNS];
    for (int at = 0; at < NK_QUAD_COLUMNS; at += NK_LANES) {
        nk_i32 sums = nk_i32_load(block->column_sums + column + at);
        nk_i32_store(start + at, nk_i32_neg(nk_i32_mul(sums, nk_i32_splat(block->zero))));
    }
    int64_t left = block->columns - column, quads = block->source.quads;
    pass p = {.start = start,
              .result = block->result + column,
              .source_step = block->source.step,
              .result_step = block->result_step,
              .rows = block->source.count,
              .columns = left < NK_QUAD_COLUMNS ? left : NK_QUAD_COLUMNS};
    int64_t most = NK_INTEGER_PASS_BYTES / NK_LINE_BYTES / (kind == PAIRS ? 2 : 1), done = 0;
    do {
        p.source = block->source.first + done * (kind == QUADS ? 4 : 8);
        p.weights = block->weights + 4 * column * quads + done * NK_LINE_BYTES;
        p.lines = quads - done < most ? quads - done : most;
        done += p.lines;
#if NK_DOT_SATURATES
        if (kind == PAIRS) {
            widen_weights(&p, block->scratch);
        }
#endif
        kernels[kind][(p.columns - 1) / NK_LANES](&p);
        p.start = NULL;
    } while (done < quads);
}

void NK_PER_ISA(nk_integer_product)(const nk_integer_block *block)
{
    for (int64_t column = 0; column < block->columns; column += NK_QUAD_COLUMNS) {
        one_panel(QUADS, block, column);
    }
}

#if NK_DOT_SATURATES
void NK_PER_ISA(nk_integer_wide_product)(const nk_integer_block *block)
{
    for (int64_t column = 0; column < block->columns; column += NK_QUAD_COLUMNS) {
        one_panel(block->source.count < 4 ? HALVING : PAIRS, block, column);
    }
}
#endif
