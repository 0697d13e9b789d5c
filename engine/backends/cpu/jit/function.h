/* The function that is being generated from a graph.
 *
 *   each row:  the nodes that are the same along the row
 *              a loop over several vectors at a time, their instructions taking turns
 *              a loop over single vectors
 *              the tail: one last vector, of fewer columns
 */
#ifndef NP_JIT_FUNCTION_H
#define NP_JIT_FUNCTION_H

#include "backends/cpu/jit/graph.h"
#include "backends/cpu/jit/x86.h"

/* What the general registers hold. The others walk streams. */
enum {
    NP_TEMPORARY = NP_RAX,
    NP_COLUMNS = NP_RCX, /* left in the row */
    NP_SCRATCH = NP_RDX,
    NP_MAP_CALL = NP_RSI,
    NP_CONSTANTS = NP_RDI
};

/* Each copy has the mask register after its number. */
#define NP_SPARE_MASK (NP_JIT_MOST_COPIES + 1)

typedef struct np_jit_walker {
    bool used;  /* its cursor moves on with each row */
    bool walks; /* along the row too */
    np_rm position;
    int stage; /* in the scratch, if the tail goes through that rather than masks; or 0 */
} np_jit_walker;

typedef struct np_jit_function {
    np_jit_graph *graph;
    np_map_hints hints;
    np_x86_code code;
    size_t entry, call_out_thunk;
    int vector_bytes;
    int scratch_bytes;
    int callers_vectors; /* in the scratch, where the convention has us keep some */
    int tail_masks;      /* in the pool, where ones give way to zeros */
    np_jit_walker walkers[NP_MAX_STREAMS];
    uint32_t general_registers; /* that the walkers take */

    /* For each node that the loops use but do not compute: a register of its own or 0, and where in
     * the scratch it is otherwise. Registers from `free_registers` on are given away like this. */
    uint8_t *pins;
    int *homes;
    int free_registers;
} np_jit_function;

/* Returns the pool of constants, which the code expects as its `state`. */
const void *np_jit_generate(np_jit_function *f, np_map_hints hints);

/* Returns the offset of some more scratch, aligned like a vector. */
int np_jit_reserve(np_jit_function *f, int bytes);

/* One straight run of instructions. */
typedef struct np_jit_body {
    np_jit_level level;
    int copies;
    bool tail;
    const bool *needed; /* for each node */
} np_jit_body;

void np_jit_emit_body(np_jit_function *f, np_jit_body body);

/* walkers.c: the streams. */
void np_jit_plan_walkers(np_jit_function *f, const bool *needed);
void np_jit_begin_row(np_jit_function *f);
void np_jit_prefetch(np_jit_function *f, int columns);
void np_jit_advance(np_jit_function *f, int columns);
void np_jit_next_row(np_jit_function *f);
void np_jit_stage_tail(np_jit_function *f, np_stream_role role);

/* The memory of a node that is `in_stream`. It may use NP_TEMPORARY. */
np_rm np_jit_address(np_jit_function *f, const np_jit_node *node, int copy, bool tail);

/* Loads a gather that `is_run` as one vector, if no position can have been clamped. Returns the
 * jump that it then takes. */
size_t np_jit_load_run(np_jit_function *f, const np_jit_node *gather, int positions, int result);

/* Whether such a node needs the mask. The second loads or stores `reg` under it, and overwrites the
 * vector register `mask`. */
bool np_jit_needs_tail_mask(const np_jit_function *f, const np_jit_node *node);
void np_jit_move_masked(np_jit_function *f, const np_jit_node *node, int reg, int mask);

/* abi.c: all that depends on the calling convention. */
void np_jit_emit_entry(np_jit_function *f);
void np_jit_emit_exit(np_jit_function *f);

/* A subroutine that runs the np_call_out in NP_TEMPORARY, and keeps every other register. */
void np_jit_emit_thunk(np_jit_function *f);

#endif
