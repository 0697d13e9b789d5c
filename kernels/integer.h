/* Exact products of u8 rows and i8 weights. The depth comes in quads: four bytes that follow each
 * other along k. Sums wrap in i32. Steps count bytes in a source, and elements in a result.
 *
 * The weights come in panels of [quads][panel_columns][4], padded with zeros. They are tame if no
 * two of them at k = 2i and 2i + 1 in one column add up to more than 128 or less than -128. */
#ifndef NK_INTEGER_H
#define NK_INTEGER_H

#include <stdbool.h>
#include <stdint.h>

/* A block runs best on a multiple of this many rows. */
#define NK_INTEGER_ROWS 12

/* Even an empty sum has one. */
static inline int64_t nk_quads_for(int64_t depth)
{
    return depth > 0 ? (depth + 3) / 4 : 1;
}

typedef struct nk_byte_rows {
    const uint8_t *first;
    int64_t step, count, quads;
} nk_byte_rows;

/* result[r, c] = the sum over k of (source[r, k] - zero) * weights[k, c] */
typedef struct nk_integer_block {
    nk_byte_rows source;
    int32_t zero;
    const int8_t *weights;
    const int32_t *column_sums; /* of the weights, in whole panels */
    int32_t *result;
    int64_t result_step, columns;
} nk_integer_block;

/* Taming takes 128 off the first weight of a wild pair, or adds 128 to it. The excess lists those
 * pairs, for each panel and each NK_EXCESS_PAIRS of its depth. Such a list has, for each column, a
 * count and then that many times two positions: one where 128 was taken off, and one where it was
 * added. The position NK_EXCESS_PAIRS stands for none. */
#define NK_EXCESS_PAIRS 128
#define NK_EXCESS_ROWS 96 /* the most in a block */

typedef struct nk_excess {
    const uint8_t *lists;
    const int64_t *starts; /* of each list in `lists` */
    const void *table;     /* of the source, from `tabulate` */
    int32_t *scratch;      /* NK_EXCESS_ROWS for each column, in whole panels */
} nk_excess;

static inline int64_t nk_excess_lists_per_panel(int64_t quads)
{
    return (2 * quads + NK_EXCESS_PAIRS - 1) / NK_EXCESS_PAIRS;
}

static inline int64_t nk_excess_table_bytes(int64_t quads)
{
    return nk_excess_lists_per_panel(quads) * (NK_EXCESS_PAIRS + 1) * NK_EXCESS_ROWS * 2;
}

/* The step between rows that have been split. */
static inline int64_t nk_split_step(int64_t quads)
{
    return (quads + 15) / 16 * 128;
}

/* Two exact ways around a dot product that adds pairs of products in 16 bits. */
typedef struct nk_saturation {
    /* For any weights: a product of rows that have been split into their low and high four bits. */
    nk_byte_rows (*split)(nk_byte_rows rows, void *to);
    void (*split_product)(const nk_integer_block *block);

    /* For tamed weights: the product with what they were before. */
    void (*tabulate)(nk_byte_rows rows, void *table);
    void (*tamed_product)(const nk_integer_block *block, const nk_excess *excess);
} nk_saturation;

typedef struct nk_integer {
    int panel_columns;
    double cycles; /* of one multiply-add, roughly */

    /* Needs tame weights, unless `saturation` is NULL. */
    void (*product)(const nk_integer_block *block);
    const nk_saturation *saturation;

    /* Adds row_factors[r] * column_factors[c] to the block's result. */
    void (*add_outer_product)(const nk_integer_block *block, const int32_t *row_factors,
                              const int32_t *column_factors);
    void (*sum_rows)(nk_byte_rows rows, int32_t *sums);

    /* Flips the top bit of each byte, which turns an i8 into a u8 that is 128 more, and back. */
    void (*flip)(uint8_t *bytes, int64_t count);

    /* Packs `quads` times four lines of a whole panel's columns, `step` bytes apart. */
    void (*interleave)(int8_t *panel, const uint8_t *lines, int64_t step, int64_t quads);

    /* Gives the sums of a panel's columns, and whether it is tame. */
    bool (*survey)(const int8_t *panel, int64_t quads, int32_t *sums);
} nk_integer;

#endif
