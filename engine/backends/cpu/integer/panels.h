/* The second factor of an integer product, packed as i8 into panels of quads. Unsigned bytes come
 * out 128 lower. */
#ifndef NP_BACKENDS_CPU_INTEGER_PANELS_H
#define NP_BACKENDS_CPU_INTEGER_PANELS_H

#include "backends/cpu/contraction/weights.h"
#include "kernels/integer.h"

/* What the product with these weights takes to be exact. */
typedef enum np_integer_method {
    NP_PLAIN_PRODUCT,
    NP_SPLIT_PRODUCT,
    NP_TAMED_PRODUCT
} np_integer_method;

typedef struct np_panels {
    np_integer_method method;
    np_weights memory; /* only where it is */
    int64_t quads;
    int64_t columns; /* of a matrix, in whole panels */

    /* In bytes: the i32 sums of all columns, their weights, and the two arrays of nk_excess. */
    int64_t sums_at, data_at, starts_at, lists_at;
} np_panels;

/* Packs a constant at once, and anything else in a step that this adds. Each matrix serves `rows`.
 */
np_panels np_panels_prepare(np_sink *sink, const nk_integer *kernels, const np_access *operand,
                            const np_weight_layout *layout, int64_t rows);

#endif
