/* Finding a graph's values by name. */
#ifndef NP_GRAPH_LABEL_H
#define NP_GRAPH_LABEL_H

#include "graph/graph.h"
#include <neap/label.h>

/* By a label, a node's name or "NODE.RESULT", in that order. It raises on the region's trap. */
const neap_value *np_graph_find_value(const neap_graph *graph, const char *name, np_region *region);

#endif
