/* Values that know their graph, so that functions of them alone can add nodes. */
#ifndef NP_JIT_RECORDING_H
#define NP_JIT_RECORDING_H

#include "backends/cpu/jit/graph.h"

/* A splat has no graph until it meets a value that has. Every operation needs one such operand. */
#define NP_UNPLACED (-1)

typedef struct np_recorded {
    np_jit_graph *graph;
    int node;
    int32_t bits; /* of a splat */
} np_recorded;

np_recorded np_record_one(np_x86_op op, np_recorded a, int immediate);
np_recorded np_record_two(np_x86_op op, np_recorded a, np_recorded b);
np_recorded np_record_fused(np_x86_op op, np_recorded a, np_recorded b, np_recorded c);

/* A mask is a vector of 0 and -1. `op` is the comparison of AVX2. */
np_recorded np_record_compare(np_x86_op op, np_recorded a, np_recorded b, int predicate);
np_recorded np_record_select(np_recorded mask, np_recorded if_set, np_recorded if_clear);

/* Whether a node is a constant with the same bits in every lane. */
bool np_jit_is_splat(const np_jit_graph *g, int node, int32_t *bits);

#endif
