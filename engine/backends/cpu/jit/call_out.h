/* What generated code leaves to C: the rare and the heavy. */
#ifndef NP_JIT_CALL_OUT_H
#define NP_JIT_CALL_OUT_H

#include "backends/cpu/jit/graph.h"
#include "kernels/elementwise.h"

/* Begins the scratch. A call-out node with two operands always calls. One with three calls only if
 * `b`, a mask, has a lane set, and its result is otherwise the third. */
typedef struct np_call_out_vectors {
    int32_t a[NP_JIT_MOST_LANES], b[NP_JIT_MOST_LANES], result[NP_JIT_MOST_LANES];
} np_call_out_vectors;

typedef struct np_call_out {
    /* `columns` are left in the row, from the first lane on. */
    void (*run)(const struct np_call_out *out, const np_map_call *call, int64_t columns);
    int lanes;
    nk_map_kernel kernel;
    void (*maths)(float *out, const float *a, const float *b, int64_t count);
    const np_origin *origin;
    int64_t size;
} np_call_out;

/* The interpreter's kernel for an instruction of two operands. */
int np_jit_call_kernel(np_jit_graph *g, const np_instruction *instruction, int a, int b);

/* `result`, or where any lane of `wrong` is set, the interpreter's maths on x. */
int np_jit_call_maths(np_jit_graph *g, nk_opcode opcode, int x, int wrong, int result);

/* `result`, after reporting an index in a lane that `outside` has set. */
int np_jit_call_fault(np_jit_graph *g, const np_instruction *check, int index, int outside,
                      int result);

#endif
