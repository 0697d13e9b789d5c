/* What the planning of a sweep hands to its tasks. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_SWEEP_STATE_H
#define NP_BACKENDS_CPU_CONTRACTION_SWEEP_STATE_H

#include "backends/cpu/contraction/epilogue.h"
#include "backends/cpu/contraction/sweep.h"

#define NP_SHORT_TAP 24

/* A task is one piece (some rows of one region) by some columns, in some groups. The pieces of a
 * band go through one block of columns after another, so that both factors come from the cache. */
typedef struct np_sweep_state {
    np_sweep sweep; /* without its stage and accesses */
    const np_epilogue *epilogue;
    np_place source, result, bias;
    bool has_bias, is_transient;
    int64_t result_size; /* of an element */
    int64_t panel_columns;

    int64_t region_count;
    const int64_t *first_piece; /* of each region, and after them the number of pieces */
    int64_t most_taps;
    bool flattens; /* taps that are shorter than NP_SHORT_TAP */

    int64_t rows_per_task, columns_per_task, column_blocks, groups_per_task, group_count;
    int64_t pieces_per_band;
    int64_t rows_per_tile; /* between two runs of the epilogue */
    int64_t depth_per_pass;
    bool weights_stay; /* in the cache, from one band to the next */

    bool fetches_result; /* ahead, where it fetches no weights */

    /* In the scratch: the nk_pair of the taps and of the rows, and a transient tile. */
    size_t taps_at, rows_at, tile_at;
} np_sweep_state;

/* Loops whose positions, in row-major order, are pairs of offsets. */
typedef struct np_pair_nest {
    int depth;
    int64_t total;
    nk_pair first;
    int64_t counts[NEAP_MAX_RANK];
    nk_pair steps[NEAP_MAX_RANK];
} np_pair_nest;

typedef struct np_region_nests {
    np_pair_nest rows, taps;
    double padded_taps;
} np_region_nests;

void np_sweep_region(const np_sweep *sweep, int64_t index, np_region_nests *region);

/* The rows in each piece but the last of a region that has `rows`. */
int64_t np_sweep_piece_rows(const np_sweep_state *state, int64_t rows);

void np_sweep_run(const void *state, const np_task *task);

#endif
