/* Exact products where the dot product adds pairs of products in 16 bits. */
#include "kernels/isa/integer_parts.h"

#if NK_DOT_SATURATES

/* Sixteen products of four bits by a weight fit in a 16-bit half. */
enum { SPLIT_LINES = 8 };

static nk_byte_rows split(nk_byte_rows rows, void *to)
{
    nk_i32 low_bits = nk_i32_splat(0x0F0F0F0F);
    int64_t bytes = 4 * rows.quads, step = nk_split_step(rows.quads);
    for (int64_t row = 0; row < rows.count; row++) {
        uint8_t *low = (uint8_t *)to + row * step, *high = low + step / 2;
        for (int64_t at = 0; at < bytes; at += NK_VECTOR_BYTES) {
            nk_i32 quads = nk_load_bytes(rows.first + row * rows.step + at, bytes - at);
            nk_quads_store(low + at, nk_i32_and(quads, low_bits));
            nk_quads_store(high + at, nk_i32_and(nk_i32_shift_right(quads, 4), low_bits));
        }
    }
    return (nk_byte_rows){to, step, rows.count, rows.quads};
}

NK_INLINE void take_split_lines(nk_i32 *sums, const uint8_t *low, const uint8_t *high,
                                const int8_t *weights, int lines)
{
    nk_i32 halves[2][NK_QUAD_VECTORS];
    NK_UNROLLED
    for (int line = 0; line < lines; line++) {
        nk_i32 factors[2] = {nk_quads_splat(low + 4 * line), nk_quads_splat(high + 4 * line)};
        NK_UNROLLED
        for (int i = 0; i < 2 * NK_QUAD_VECTORS; i++) {
            nk_i32 *half = &halves[i % 2][i / 2];
            nk_i32 products =
                nk_quads_dot_halves(factors[i % 2], nk_quads_load(weights + line * NK_LINE_BYTES +
                                                                  i / 2 * NK_VECTOR_BYTES));
            *half = line == 0 ? products : nk_i32_add_halves(*half, products);
        }
    }
    NK_UNROLLED
    for (int v = 0; v < NK_QUAD_VECTORS; v++) {
        sums[v] = nk_i32_dot_pairs(sums[v], halves[0][v], nk_i32_splat(0x00010001));
        sums[v] = nk_i32_dot_pairs(sums[v], halves[1][v], nk_i32_splat(0x00100010));
    }
}

NK_INLINE void split_row(const nk_integer_block *block, int64_t row, int64_t column)
{
    nk_i32 sums[NK_QUAD_VECTORS];
    NK_UNROLLED
    for (int v = 0; v < NK_QUAD_VECTORS; v++) {
        sums[v] = nk_zero_terms(block, column + v * NK_LANES);
    }
    int64_t quads = block->source.quads, at = 0;
    const uint8_t *low = block->source.first + row * block->source.step;
    const uint8_t *high = low + block->source.step / 2;
    const int8_t *panel = block->weights + 4 * column * quads;
    for (; at + SPLIT_LINES <= quads; at += SPLIT_LINES) {
        take_split_lines(sums, low + 4 * at, high + 4 * at, panel + at * NK_LINE_BYTES,
                         SPLIT_LINES);
    }
    for (; at < quads; at++) {
        take_split_lines(sums, low + 4 * at, high + 4 * at, panel + at * NK_LINE_BYTES, 1);
    }
    NK_UNROLLED
    for (int v = 0; v < NK_QUAD_VECTORS; v++, column += NK_LANES) {
        if (column < block->columns) {
            nk_store_sums(block->result + row * block->result_step + column, sums[v],
                          block->columns - column);
        }
    }
}

static void split_product(const nk_integer_block *given)
{
    const nk_integer_block block = *given; /* a copy, which no store can be taken to change */
    for (int64_t column = 0; column < block.columns; column += NK_QUAD_COLUMNS) {
        for (int64_t row = 0; row < block.source.count; row++) {
            split_row(&block, row, column);
        }
    }
}

/* The table has a line for each position of a list, with the pair's first byte from every row as a
 * 16-bit half. One addition then takes an excess into a whole vector of rows. */
enum {
    VECTOR_ROWS = 2 * NK_LANES,
    LINE_VECTORS = NK_EXCESS_ROWS / VECTOR_ROWS,
    TABLE_LINE = LINE_VECTORS * NK_VECTOR_BYTES,
    TABLE_PART = (NK_EXCESS_PAIRS + 1) * TABLE_LINE
};

/* Gives a vector for each quad from `quad` on, whose lanes are every second row from `row` on. */
NK_INLINE void load_transposed(nk_f32 *quads, nk_byte_rows rows, int64_t row, int64_t quad)
{
    NK_UNROLLED
    for (int lane = 0; lane < NK_LANES; lane++, row += 2) {
        const uint8_t *from = rows.first + (row < rows.count ? row : 0) * rows.step;
        quads[lane] = nk_f32_from_bits(nk_load_bytes(from + 4 * quad, 4 * (rows.quads - quad)));
    }
    nk_f32_transpose(quads);
}

static void tabulate(nk_byte_rows rows, void *table)
{
    nk_i32 low = nk_i32_splat(0xFF), high = nk_i32_splat(0xFF0000);
    for (int64_t row = 0; row < rows.count; row += VECTOR_ROWS) {
        for (int64_t quad = 0; quad < rows.quads; quad += NK_LANES) {
            nk_f32 evens[NK_LANES], odds[NK_LANES];
            load_transposed(evens, rows, row, quad);
            load_transposed(odds, rows, row + 1, quad);
            char *part = (char *)table + 2 * quad / NK_EXCESS_PAIRS * TABLE_PART + 2 * row;
            char *to = part + 2 * quad % NK_EXCESS_PAIRS * TABLE_LINE;
            NK_UNROLLED
            for (int i = 0; i < NK_LANES; i++, to += 2 * TABLE_LINE) {
                nk_i32 even = nk_f32_bits(evens[i]), odd = nk_f32_bits(odds[i]);
                nk_quads_store(to, nk_i32_or(nk_i32_and(even, low),
                                             nk_i32_and(nk_i32_shift_left(odd, 16), high)));
                nk_quads_store(to + TABLE_LINE,
                               nk_i32_or(nk_i32_and(nk_i32_shift_right(even, 16), low),
                                         nk_i32_and(odd, high)));
            }
            nk_quads_store(part + NK_EXCESS_PAIRS * TABLE_LINE, nk_i32_zero());
        }
    }
}

typedef nk_f32 excess_sums[LINE_VECTORS][NK_LANES];

/* Takes in the lists of NK_LANES columns, and returns where the next begins. */
NK_INLINE const uint8_t *sum_lists(excess_sums sums, const uint8_t *list, const char *part,
                                   int vectors)
{
    for (int column = 0; column < NK_LANES; column++) {
        nk_i32 halves[LINE_VECTORS];
        NK_UNROLLED
        for (int v = 0; v < vectors; v++) {
            halves[v] = nk_i32_zero();
        }
        const uint8_t *end = list + 1 + 2 * list[0];
        for (list++; list < end; list += 2) {
            const char *more = part + (size_t)list[0] * TABLE_LINE,
                       *less = part + (size_t)list[1] * TABLE_LINE;
            NK_UNROLLED
            for (int v = 0; v < vectors; v++) {
                halves[v] = nk_i32_add_halves(halves[v], nk_quads_load(more + v * NK_VECTOR_BYTES));
                halves[v] = nk_i32_sub_halves(halves[v], nk_quads_load(less + v * NK_VECTOR_BYTES));
            }
        }
        list = end;
        NK_UNROLLED
        for (int v = 0; v < vectors; v++) {
            sums[v][column] = nk_f32_from_bits(halves[v]);
        }
    }
    return list;
}

#if NK_LANES == 16
#define EACH_HEIGHT(X) X(1) X(2) X(3)
#else
#define EACH_HEIGHT(X) X(1) X(2) X(3) X(4) X(5) X(6)
#endif

static const uint8_t *sum_lists_for(int64_t rows, excess_sums sums, const uint8_t *list,
                                    const char *part)
{
    switch ((rows - 1) / VECTOR_ROWS + 1) {
#define SUM_LISTS(vectors) \
    case vectors:          \
        return sum_lists(sums, list, part, vectors);
        EACH_HEIGHT(SUM_LISTS)
    default:
        __builtin_unreachable();
    }
}

/* Adds 128 times the sums to the rows at `to`; or for the first lists, to `first` instead. */
NK_INLINE void add_sums(int32_t *to, excess_sums sums, int64_t rows, const nk_i32 *first)
{
    for (int64_t done = 0; done < rows; done += VECTOR_ROWS) {
        nk_f32 pairs[NK_LANES];
        NK_UNROLLED
        for (int i = 0; i < NK_LANES; i++) {
            pairs[i] = sums[done / VECTOR_ROWS][i];
        }
        nk_f32_transpose(pairs);
        NK_UNROLLED
        for (int i = 0; i < NK_LANES; i++) {
            NK_UNROLLED
            for (int half = 0; half < 2; half++, to += NK_QUAD_COLUMNS) {
                nk_i32_store(to, nk_i32_dot_pairs(first ? *first : nk_i32_load(to),
                                                  nk_f32_bits(pairs[i]),
                                                  nk_i32_splat(128 << 16 * half)));
            }
        }
    }
}

static void take_lists(const nk_integer_block *block, const nk_excess *excess, int64_t part,
                       int64_t column)
{
    int64_t parts = nk_excess_lists_per_panel(block->source.quads), rows = block->source.count;
    const uint8_t *list = excess->lists + excess->starts[column / NK_QUAD_COLUMNS * parts + part];
    for (int at = 0; at < NK_QUAD_COLUMNS && column + at < block->columns; at += NK_LANES) {
        excess_sums sums;
        int32_t *to = excess->scratch + column * NK_EXCESS_ROWS + at;
        list = sum_lists_for(rows, sums, list, (const char *)excess->table + part * TABLE_PART);
        if (part == 0) {
            nk_i32 first = nk_zero_terms(block, column + at);
            add_sums(to, sums, rows, &first);
        } else {
            add_sums(to, sums, rows, NULL);
        }
    }
}

static void tamed_product(const nk_integer_block *block, const nk_excess *excess)
{
    for (int64_t part = 0; part < nk_excess_lists_per_panel(block->source.quads); part++) {
        for (int64_t column = 0; column < block->columns; column += NK_QUAD_COLUMNS) {
            take_lists(block, excess, part, column);
        }
    }
    for (int64_t column = 0; column < block->columns; column += NK_QUAD_COLUMNS) {
        const int32_t *start = excess->scratch + column * NK_EXCESS_ROWS;
        NK_PER_ISA(nk_integer_panel)(block, column, start, NK_QUAD_COLUMNS);
    }
}

const nk_saturation NK_PER_ISA(nk_saturation) = {split, split_product, tabulate, tamed_product};

#endif
