/* The arithmetic of a recurrent cell, in the two halves of kernels/recurrence.h. The usual f32
 * cells have kernels there. Any other runs as a short program of elementwise kernels, row by row.
 */
#ifndef NP_BACKENDS_CPU_CONTRACTION_CELL_H
#define NP_BACKENDS_CPU_CONTRACTION_CELL_H

#include "backends/cpu/primitives.h"
#include "ir/recurrent.h"
#include "kernels/recurrence.h"

typedef struct np_cell_half {
    nk_cell_kernel kernel;
    const struct np_cell_program *program; /* where there is no kernel */
} np_cell_half;

/* `side` is 1 for the second of two directions. */
void np_cell_compile(np_sink *sink, const np_recurrent_details *details, int side, neap_type type,
                     np_cell_half halves[2]);

/* May overwrite the sums. */
void np_cell_interpret(const struct np_cell_program *program, const nk_cell *cell);

static inline void np_cell_run(const np_cell_half *half, const nk_cell *cell)
{
    if (half->kernel) {
        half->kernel(cell);
    } else {
        np_cell_interpret(half->program, cell);
    }
}

#endif
