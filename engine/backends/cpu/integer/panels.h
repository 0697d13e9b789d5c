/* The second factor of an integer product, packed as i8 into panels of quads. Unsigned bytes come
 * out 128 lower. */
#ifndef NP_BACKENDS_CPU_INTEGER_PANELS_H
#define NP_BACKENDS_CPU_INTEGER_PANELS_H

#include "backends/cpu/contraction/weights.h"
#include "kernels/integer.h"

typedef struct np_panels {
    np_weights memory; /* only where it is */
    int64_t quads;
    int64_t columns;          /* of a matrix, in whole panels */
    int64_t sums_at, data_at; /* the i32 sums of all columns, and then their weights */
    bool is_tame;
} np_panels;

/* Packs a constant at once, and anything else in a step that this adds. */
np_panels np_panels_prepare(np_sink *sink, const nk_integer *kernels, const np_access *operand,
                            const np_weight_layout *layout);

#endif
