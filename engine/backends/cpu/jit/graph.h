/* A scalar program lowered to x86 vector instructions on unlimited registers: what one vector of
 * columns needs, in order. Unrolling makes copies of it. */
#ifndef NP_JIT_GRAPH_H
#define NP_JIT_GRAPH_H

#include "backends/cpu/jit/x86_ops.h"
#include "backends/cpu/map_code.h"

#define NP_JIT_MOST_LANES 16
#define NP_JIT_MOST_COPIES 4

/* How often a node has to be computed. */
typedef enum np_jit_level { NP_JIT_NEVER, NP_JIT_EACH_ROW, NP_JIT_EACH_VECTOR } np_jit_level;

typedef struct np_jit_node {
    np_x86_op op;
    int operands[3];    /* earlier nodes, as np_x86_form numbers them; 0 is none */
    int immediate;      /* also a gather's scale, and a call-out's number */
    int bytes;          /* the instruction's width; a whole vector if left at 0 */
    np_jit_level level; /* raised to that of the operands */

    /* In place of operand 1 or the result: memory of a stream, or the position of a counter. */
    bool in_stream;
    int stream;
    int offset; /* in bytes; for a constant, in the pool */

    bool masked; /* by the node just before */
    bool is_run; /* a gather whose positions count up by 1, unless they were clamped */

    /* A node with a span of 2 or 4 serves that many copies. If it has the same operand twice, the
     * second comes from the copy half way along. A store that is `superseded` gives way to one that
     * spans 4, where there are that many. */
    int span;
    bool superseded;
} np_jit_node;

typedef struct np_jit_graph {
    np_sink *sink;
    const np_program *program;
    int lanes;
    NP_LIST(np_jit_node) nodes;
    NP_LIST(int) constants; /* the node of each vector in the pool */
    NP_LIST(int32_t) pool;
    NP_LIST(const struct np_call_out *) call_outs;
} np_jit_graph;

void np_jit_lower(np_jit_graph *g, np_map_hints hints);

int np_jit_add_node(np_jit_graph *g, const np_jit_node *node);
#define NP_NODE(g, ...) np_jit_add_node(g, &(np_jit_node){__VA_ARGS__})

/* `pattern` has `count` 32-bit lanes, which repeat across the vector. */
int np_jit_constant(np_jit_graph *g, const void *pattern, int count);
int np_jit_splat(np_jit_graph *g, int32_t bits);

/* The result of an instruction that computes, from the nodes of its operands. */
int np_jit_compute(np_jit_graph *g, const np_instruction *instruction, const int operands[3]);

/* These take or give a node for each channel. */
void np_jit_load(np_jit_graph *g, int stream, bool varies, int channels[NP_MAX_CHANNELS]);
void np_jit_store(np_jit_graph *g, int stream, int channels[NP_MAX_CHANNELS]);

/* The lanes as elements of `storage`, side by side. Integers saturate. */
int np_jit_pack(np_jit_graph *g, nk_storage storage, int lanes);

int np_jit_count(np_jit_graph *g, int stream, bool varies);

/* The positions must be inside the table. */
int np_jit_gather(np_jit_graph *g, int stream, int positions, bool is_run);

/* Between channels and their order in memory, in place. */
void np_jit_interleave(np_jit_graph *g, int *vectors, int count);
void np_jit_deinterleave(np_jit_graph *g, int *vectors, int count);

static inline bool np_jit_is_wide(const np_jit_graph *g)
{
    return g->lanes == NP_JIT_MOST_LANES;
}

static inline bool np_jit_is_store(const np_jit_node *node)
{
    return node->in_stream && np_x86_encodings[node->op].form == NP_FORM_OUT;
}

#endif
