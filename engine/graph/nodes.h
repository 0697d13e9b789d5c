/* What the files of this folder share while they add to a graph, inside np_graph_edit(). */
#ifndef NP_GRAPH_NODES_H
#define NP_GRAPH_NODES_H

#include "graph/graph.h"

/* A builder over the graph's dimensions and its scratch memory. */
np_builder np_graph_builder(neap_graph *graph, const np_origin *origin);

/* Copies that live as long as the graph. Equal texts share one. */
const char *np_graph_keep_text(neap_graph *graph, const char *text);
neap_site np_graph_keep_site(neap_graph *graph, const neap_site *site);

/* A node at the edit's site that is not in the graph yet. */
np_node *np_node_create(neap_graph *graph, np_node_kind kind, const char *operation);

/* Adds it, and returns its results for the caller to describe. */
neap_value *np_node_append(np_node *node, size_t result_count);

/* A constant from a tensor, which is copied, or from a literal. */
const neap_value *np_graph_keep_constant(neap_graph *graph, const neap_arg *contents);

/* The node of a param or state, and its port, which the caller adds to the graph's. */
neap_port *np_graph_add_held(neap_graph *graph, neap_port_kind kind, const char *name,
                             const neap_tensor *initial);

neap_pattern np_value_pattern(const neap_value *value);

/* Raises unless an input has named this dimension. */
const neap_value *np_graph_find_dimension(neap_graph *graph, const char *name);

/* Raises unless the value is this graph's. */
void np_graph_check_value(neap_graph *graph, const neap_value *value);

/* Matches arguments to the node's parameters, checks them, and keeps them as np_node describes. */
void np_node_bind(np_node *node, const neap_arg *args, size_t count);

#endif
