/* The table of operations. Each file in this folder adds its descriptors with NP_DEFINE_OPS. */
#ifndef NP_OPS_REGISTRY_H
#define NP_OPS_REGISTRY_H

#include "graph/call.h"
#include "graph/graph.h"
#include "ir/maps.h"
#include "ir/views.h"

typedef struct np_op_table {
    const np_op *ops;
    size_t count;
} np_op_table;

/* X(table, family in the reference). */
#define NP_OP_TABLES(X)             \
    X(arithmetic, "arithmetic")     \
    X(maths, "maths")               \
    X(logic, "logic")               \
    X(activation, "activation")     \
    X(creation, "creation")         \
    X(shape, "shape")               \
    X(slicing, "shape")             \
    X(layout, "shape")              \
    X(gather, "indexing")           \
    X(scatter, "indexing")          \
    X(reduction, "reduction")       \
    X(ordering, "reduction")        \
    X(normalization, "network")     \
    X(product, "network")           \
    X(convolution, "network")       \
    X(pooling, "network")           \
    X(recurrent, "network")         \
    X(quantization, "quantization") \
    X(resize, "sampling")           \
    X(sampling, "sampling")         \
    X(signal, "signal")             \
    X(audio_filters, "audio")       \
    X(audio_time, "audio")          \
    X(audio_blocks, "audio")        \
    X(audio, "audio")               \
    X(shading, "shading")           \
    X(colour, "image")              \
    X(filter, "image")              \
    X(lookup, "image")              \
    X(simulation, "simulation")     \
    X(random, "simulation")

#define NP_DECLARE_OPS(table, family) extern const np_op_table np_ops_##table;
NP_OP_TABLES(NP_DECLARE_OPS)
#undef NP_DECLARE_OPS

#define NP_DEFINE_OPS(table, array) const np_op_table np_ops_##table = {array, NP_COUNT(array)}

/* Returns `value`, or fails in the name of the attribute that it came from. */
static inline int64_t np_at_least(np_builder *b, const char *name, int64_t value, int64_t least)
{
    if (value < least) {
        np_fail(b, NEAP_ERROR_ARGUMENT, "%s is %lld, but must be at least %lld", name,
                (long long)value, (long long)least);
    }
    return value;
}

/* Matches in any letter case. NULL if there is none. */
const np_op *np_op_find(const char *name);

/* The same with the context's own operations. */
const np_op *np_op_find_in(const neap_context *context, const char *name);

/* neap_graph_add() with the descriptor at hand, which may be one of the host's. */
neap_status np_op_add(neap_graph *graph, const np_op *op, const neap_arg *args, size_t count,
                      const neap_site *site, neap_values *results, neap_error *error);

#endif
