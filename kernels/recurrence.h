/* The gates of an LSTM or a GRU with the usual activations, between the products of one step. */
#ifndef NK_RECURRENCE_H
#define NK_RECURRENCE_H

#include <stdint.h>

/* One step of some sequences, each of which has a row. Sizes count elements. */
typedef struct nk_cell {
    int64_t rows, units;
    const void *input; /* its share in each gate, `units` apart */
    int64_t input_pitch;
    const void *extra; /* the same for all rows */

    /* These are `pitch` apart, and each has room to be read and written in whole vectors. */
    void *sums; /* the hidden state's share in each gate, `units` apart */
    void *hidden, *memory, *held, *pending;
    int64_t pitch;
} nk_cell;

typedef void (*nk_cell_kernel)(const nk_cell *cell);

/* A step has two halves, which keeps the chains of dependent instructions short. */
typedef struct nk_recurrence {
    /* Updates `memory`, and leaves the output gate in `held`. Then updates `hidden`. */
    nk_cell_kernel open_lstm, close_lstm;

    /* Both leave the update gate in `held`. The first scales `hidden` by the reset gate, into
     * `memory`. The second scales the third sum plus `extra`, into `pending`. */
    nk_cell_kernel open_gru, open_linear_gru;

    /* Updates `hidden`, with `pending` as the candidate's sum. */
    nk_cell_kernel close_gru;
} nk_recurrence;

#endif
