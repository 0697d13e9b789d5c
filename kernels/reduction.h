/* Reductions in a fixed order. A tree pairs neighbours, then neighbouring pairs, and so on. */
#ifndef NK_REDUCTION_H
#define NK_REDUCTION_H

#include "kernels/opcodes.h"

#include <stdint.h>

enum {
    NK_REDUCE_LANES = 16,
    NK_REDUCE_FAN = 8,
    NK_REDUCE_LONGEST = NK_REDUCE_LANES * NK_REDUCE_FAN * 32,
    NK_REDUCTIONS = 4 /* sum, product, min and max */
};

/* Element i of `out` is the tree over element i of 1 to NK_REDUCE_FAN rows, `pitch` elements apart.
 * `out` may be the first row. */
typedef void (*nk_tree_kernel)(void *out, const void *rows, int64_t pitch, int count,
                               int64_t width);

/* Reduces each of `count` neighbouring rows: a tree per logical lane, then the lanes by halves. */
typedef void (*nk_row_kernel)(void *out, const void *rows, int64_t count, int64_t length);

/* The softmax of each row, with the bits of its separate steps. `powers` has room for a row, in
 * whole multiples of NK_REDUCE_LANES. */
typedef void (*nk_softmax_kernel)(float *out, const float *rows, int64_t count, int64_t length,
                                  float *powers);

typedef struct nk_reduction {
    nk_tree_kernel tree[NK_LANE_COUNT][NK_REDUCTIONS];
    nk_row_kernel rows[NK_LANE_COUNT][NK_REDUCTIONS]; /* NULL for 64-bit lanes */
    nk_softmax_kernel softmax;
} nk_reduction;

#endif
