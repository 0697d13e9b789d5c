/* One piece of a plan's state, in memory that its owner supplies: a header, and room for the value
 * twice. A run reads one half and writes the other, and the commit swaps them. A history instead
 * holds every row in both halves, so that its latest rows are always in one piece. */
#ifndef NP_RUNTIME_STATE_H
#define NP_RUNTIME_STATE_H

#include "ir/builder.h"

typedef struct np_state_layout {
    neap_spec spec;
    size_t bytes; /* of the value */
    bool is_history;
    const void *initial;  /* NULL for zeros */
    size_t initial_bytes; /* which are repeated to fill the value */
} np_state_layout;

/* Zeroed memory holds a state that has not started. Any other bytes are safe to use too. */
typedef struct np_state_memory {
    uint64_t started;
    uint64_t position; /* of the live value in `halves` */
    uint64_t unused[6];
    char halves[];
} np_state_memory;

typedef struct np_plan_state {
    size_t keeper; /* among the recipe's */
    int part;
    np_state_layout layout;
    int live_slot, next_slot;
    bool changes;               /* some step writes the next slot */
    size_t appended_bytes;      /* to a history, by each run; the plan has room for them */
    struct np_state_cell *cell; /* where a pipeline keeps it */
} np_plan_state;

/* The size of the memory, a multiple of NP_ALIGNMENT. It needs the alignment of an int64_t. */
size_t np_state_size(const np_state_layout *layout);

/* The live value, row-major. One that has not started is first filled with its initial value. */
char *np_state_live(const np_state_layout *layout, np_state_memory *memory);

/* Room for a value, which is free between runs. Not for a history. */
char *np_state_spare(const np_state_layout *layout, np_state_memory *memory);

/* Starts the state with this value. */
void np_state_assign(const np_state_layout *layout, np_state_memory *memory, const void *value);

/* Before a run, and after one that has succeeded. Neither can fail. */
void np_state_bind(const np_plan_state *state, np_state_memory *memory, char **slots);
void np_state_commit(const np_plan_state *state, np_state_memory *memory, char *const *slots);

#endif
