/* The step behind every product, convolution and pool. It cuts the result into blocks for the
 * contraction kernels: by group, by columns, by region (one span from each axis) and by rows. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_SWEEP_H
#define NP_BACKENDS_CPU_CONTRACTION_SWEEP_H

#include "backends/cpu/contraction/spans.h"
#include "backends/cpu/contraction/weights.h"

typedef struct np_block_code {
    const nk_contraction *family;
    nk_block_kind kind;
    nk_block_kernel kernel;
    int64_t size;           /* of an element of either factor */
    double cycles;          /* about what one tap, or one k, costs per result element */
    const char *generic;    /* as in np_step */
    bool likes_flat_taps;   /* it has a quick loop for a depth of 1 */
    int64_t wanted_columns; /* in a block; 0 for any number */
} np_block_code;

/* The kernels that waste the fewest lanes on so many columns. */
const nk_contraction *np_contraction_for(const np_sink *sink, int64_t columns);

np_block_code np_block_code_for(const nk_contraction *family, nk_block_kind kind, neap_type type);

/* What a stage asks for. Steps count elements. */
typedef struct np_sweep {
    const char *name;
    np_block_code code;
    const np_stage *stage; /* for the result and its epilogue */
    const np_access *source;
    const np_access *bias; /* of the result's type; or NULL */
    np_weights weights;    /* all zero for a pool; each group has a matrix in their stack */

    int rank;
    np_span_axis axes[NEAP_MAX_RANK]; /* those of the rows */
    int64_t columns;
    np_extent depth; /* of a product, in the source; otherwise its count is 1 */

    np_stack source_groups, result_groups;
    int64_t bias_group_step;

    bool averages_padding;
} np_sweep;

void np_sweep_add(np_sink *sink, const np_sweep *sweep);

/* Why this kind of block is slow for this type, as in np_step; or NULL. */
const char *np_block_generic(nk_block_kind kind, neap_type type);

double np_block_cycles(nk_block_kind kind, neap_type type);

#endif
