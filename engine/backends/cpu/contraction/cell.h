/* One step of a recurrent cell, as a short program. Each register is a dense [rows, units]. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_CELL_H
#define NP_BACKENDS_CPU_CONTRACTION_CELL_H

#include "backends/cpu/primitives.h"
#include "ir/recurrent.h"
#include "kernels/contraction.h"

/* A step starts with the input's share in the gates, and replaces the states. */
enum {
    NP_CELL_GATE = 0,  /* up to four */
    NP_CELL_STATE = 4, /* the hidden state, then the cell state */
    NP_CELL_EXTRA = 6, /* up to three parts of NP_RECURRENT_EXTRA, repeated in each row */
    NP_CELL_SPARE = 9, /* two */
    NP_CELL_REGISTERS = 11
};

typedef struct np_cell_program np_cell_program;

/* `side` is 1 for the second of two directions. */
const np_cell_program *np_cell_compile(np_sink *sink, const np_recurrent_details *details, int side,
                                       neap_type type);

typedef struct np_cell_frame {
    char *registers;
    int64_t register_bytes;
    int64_t count; /* of the elements in use in each */

    /* From one register into another, by the weights of the first gate. */
    nk_block product;
    int64_t gate_bytes; /* from one gate's weights to the next */
} np_cell_frame;

static inline char *np_cell_register(const np_cell_frame *frame, int index)
{
    return frame->registers + index * frame->register_bytes;
}

void np_cell_run(const np_cell_program *program, const np_cell_frame *frame);

#endif
