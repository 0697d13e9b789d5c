/* The steps of a recurrent layer. Sequences go in bands, each in one direction, and each sequence
 * has a row of working memory: four registers of nk_cell, and then the sums. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_RECURRENCE_H
#define NP_BACKENDS_CPU_CONTRACTION_RECURRENCE_H

#include "backends/cpu/contraction/cell.h"
#include "backends/cpu/contraction/sweep.h"

#define NP_BAND_ROWS (2 * NK_TILE_ROWS)
#define NP_CELL_REGISTERS 4

/* The weights of some of the gates, as one matrix for each direction. */
typedef struct np_gate_weights {
    np_weights matrices;
    nk_block block;              /* without its addresses and rows */
    int64_t parts, part_columns; /* into which tasks cut a large cell's product */
} np_gate_weights;

typedef struct np_recurrence {
    np_cell_half halves[2][2]; /* by direction */
    nk_block_kernel product;

    /* The second is for a GRU's candidate, if that has to wait for the reset gate. */
    np_gate_weights weights[2];
    int products;

    np_place operands[NP_RECURRENT_STATE + 2], result;
    np_place working; /* of a large cell; a small one works in the scratch */
    const np_origin *origin;
    int64_t steps, batch, units;
    int64_t size, line;            /* the bytes of one element, and of `units` */
    int64_t register_pitch, pitch; /* in elements */
    nk_pair rows[NP_BAND_ROWS];
    int directions, gates, states, extras;
    bool reversed; /* the first direction */
    int64_t bands, band_rows;
    int64_t stretch; /* the steps of time in a small cell's task */
} np_recurrence;

/* The state of one of the plan's steps. */
typedef struct np_recurrence_piece {
    const np_recurrence *all;
    int64_t first, count; /* stretches of a small cell, or one time of a large one */
    int product;          /* of a large cell: which it computes, or follows */
} np_recurrence_piece;

/* A small cell. A task takes one band through a stretch of time, and leaves the states at the end
 * of the result. There are `count` for each band. */
void np_recurrence_run_stretch(const void *piece, const np_task *task);

/* A large cell. The first has one task for each band, and the second for each part of that. The
 * third does a band's work from one product up to the next. */
void np_recurrence_begin(const void *piece, const np_task *task);
void np_recurrence_multiply(const void *piece, const np_task *task);
void np_recurrence_apply_gates(const void *piece, const np_task *task);

#endif
