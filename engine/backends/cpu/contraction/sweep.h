/* The step behind every product, convolution and pool. It cuts the result into blocks for the
 * contraction kernels: by group, by columns, by region (one span from each axis) and by rows. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_SWEEP_H
#define NP_BACKENDS_CPU_CONTRACTION_SWEEP_H

#include "backends/cpu/contraction/spans.h"
#include "backends/cpu/contraction/weights.h"

/* What a stage asks for. Steps count elements. */
typedef struct np_sweep {
    const char *name;
    nk_block_kind kind;
    const np_access *source, *result;
    const np_access *weights, *bias; /* either may be NULL */

    int rank;
    np_span_axis axes[NEAP_MAX_RANK]; /* those of the rows */
    int64_t columns;
    np_extent depth; /* of a product, in the source; otherwise its count is 1 */

    /* Each group has a matrix of its own in the layout's stack. */
    np_weight_layout layout;
    np_stack source_groups, result_groups;
    int64_t bias_group_step;

    bool averages_padding;
} np_sweep;

void np_sweep_add(np_sink *sink, const np_sweep *sweep);

/* Why this kind of block is slow for this type, as in np_step; or NULL. */
const char *np_block_generic(nk_block_kind kind, neap_type type);

/* About what one tap, or one k of a product, costs for each result element. */
double np_block_cycles(nk_block_kind kind, neap_type type);

#endif
