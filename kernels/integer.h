/* Exact products of u8 rows and i8 weights. The depth comes in quads: four bytes that follow each
 * other along k. Sums wrap in i32. Steps count bytes in a source, and elements in a result.
 *
 * The weights come in panels of [quads][panel_columns][4], padded with zeros. They are tame if no
 * two of them at k = 2i and 2i + 1 in one column add up to more than 128 or less than -128. */
#ifndef NK_INTEGER_H
#define NK_INTEGER_H

#include <stdbool.h>
#include <stdint.h>

/* What one pass keeps of a panel in the first cache; and so the size of a block's scratch. */
#define NK_INTEGER_PASS_BYTES 16384

/* Widened rows may run this many bytes past their end. */
#define NK_WIDEN_SLACK 128

/* A block runs best on a multiple of this many rows. */
#define NK_INTEGER_ROWS 12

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
    void *scratch;
} nk_integer_block;

typedef struct nk_integer {
    int panel_columns;
    double cycles; /* of one multiply-add, roughly */

    /* Needs tame weights, unless the next two are NULL. */
    void (*product)(const nk_integer_block *block);

    /* For any weights. The source is as `widen` left it, in twice its bytes.
     */
    nk_byte_rows (*widen)(nk_byte_rows rows, void *to);
    void (*wide_product)(const nk_integer_block *block);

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
