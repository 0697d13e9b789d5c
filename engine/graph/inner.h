/* A graph as the attribute of a node. */
#ifndef NP_GRAPH_INNER_H
#define NP_GRAPH_INNER_H

#include "graph/graph.h"

/* A copy of the argument's graph that lives as long as `outer`, and that nobody can change. */
neap_arg np_keep_inner_graph(np_builder *b, neap_graph *outer, const neap_arg *arg);

/* For an operation with a graph, which also takes that graph's params by name: the same arguments,
 * with those gathered into the list "params". That has NEAP_ARG_NONE for each that is left out. */
neap_arg np_gather_inner_params(np_builder *b, const np_op *op, const neap_arg *args, size_t count);

#endif
