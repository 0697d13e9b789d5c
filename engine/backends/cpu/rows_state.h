/* Row and band steps. The step walks down its rows a chunk at a time, and runs every member on
 * each chunk. A member that feeds a stencil runs ahead by the rows that the stencil looks down, and
 * what passes between members lives in rings in the thread's scratch. */
#ifndef NP_BACKENDS_CPU_ROWS_STATE_H
#define NP_BACKENDS_CPU_ROWS_STATE_H

#include "backends/cpu/map.h"
#include "backends/cpu/row_stages.h"

/* A buffer as a member sees it: whole, in its slot, or as a ring in scratch. */
typedef struct np_row_source {
    np_place place; /* the slot is -1 for a ring */
    int64_t row_bytes;
    int64_t pitch;
    int64_t mask;
} np_row_source;

typedef struct np_row_member {
    np_primitive kind;
    int64_t lead;
    int64_t per_row; /* a map's iterations, or a reduction's slabs */
    size_t scratch;
    const np_map *map;
    const void *state;
    np_row_source *sources; /* per stream; or the operand, the result and a stencil's weights */
} np_row_member;

typedef struct np_rows_step {
    np_row_member *members;
    int member_count;
    int64_t rows, chunk, rows_per_task;
    int64_t warm_up; /* rows before its own at which a task starts, unless it continues another */
    size_t position; /* in scratch, while a task is paused */
    bool padded;     /* the rows of a ring do not follow on from each other */
} np_rows_step;

/* How far a task has come. */
typedef struct np_rows_position {
    int64_t y, x;
    int member;
} np_rows_position;

void np_rows_run(const void *state, const np_task *task);

#endif
