/* What matrix products and convolutions share: for each group, element (row, column) is the sum
 * over `depth` of x times w. A primitive says in text where those lie, and the same text serves
 * every form of the kernel.
 *
 * A line is a row of x or a column of w. What a thread keeps about one is an array of indices,
 * x_kept or w_kept. Its first is the line's offset, and its second the zero point of bytes. */
#ifndef NP_BACKENDS_GPU_PRODUCT_H
#define NP_BACKENDS_GPU_PRODUCT_H

#include "backends/gpu/window.h"

typedef struct np_gpu_factor {
    const char *of_line; /* statements that fill what is kept from `line`, and may change that */
    const char *exists;  /* a condition, or NULL; a term without its x is left out */
    const char *offset;  /* of the element at the current depth, from the line's */
    bool is_along_depth; /* rather than across lines, as its elements lie in memory */
} np_gpu_factor;

typedef struct np_gpu_product {
    np_kernel *k;
    const np_stage *stage;
    const char *name;
    int64_t groups, rows, columns, depth;
    int64_t interleaved; /* how many neighbouring groups share each row of the result */

    /* Statements that declare `depth`, and `first_column` for the bias, from `group`. */
    const char *of_group;
    const char *of_depth; /* statements that move to depth `d` */
    const char *loops;    /* the head of a statement that is repeated at each depth, in order */

    /* Statements that set `first` to the position of row `line` in the result, or to -1. */
    const char *of_result;
    np_gpu_factor factors[2];
} np_gpu_product;

/* Declares x and w, and `bias` or else x_zero and w_zero. */
np_kernel np_gpu_product_begin(np_sink *sink, const np_stage *stage);
void np_gpu_product_finish(const np_gpu_product *p);

static inline bool np_gpu_multiplies_bytes(const np_stage *stage)
{
    return stage->kind == NP_INTEGER_MATMUL || stage->kind == NP_INTEGER_CONV;
}

/* For `takes_strides`: those of both factors and of their zero points, but not a bias's. */
bool np_gpu_takes_factors(const np_value *primitive, int operand, const np_access *access);

/* For product_tiles.c. Besides the names above, its text has the type `term`, and MULTIPLY_ADD. */

typedef struct np_gpu_tiling {
    int lines[2], each[2]; /* rows and columns: of a group, and of one thread */
    int depth;             /* that is held in local memory at once */
    int cycles;            /* of a multiprocessor, roughly, for one tile and one depth */
} np_gpu_tiling;

/* The quickest for these sizes, or NULL if the device can run none. */
const np_gpu_tiling *np_gpu_choose_tiling(const np_gpu_product *p);

/* Returns the number of groups of threads. */
int64_t np_gpu_write_tiles(const np_gpu_product *p, const np_gpu_tiling *tiling);

/* A factor at the current depth, as a `term`. */
const char *np_gpu_factor_text(const np_gpu_product *p, int side);

/* Statements that compute `sum` for `row` and `column` without local memory; and that finish it. */
void np_gpu_write_chain(const np_gpu_product *p);
void np_gpu_write_result(const np_gpu_product *p);

#endif
