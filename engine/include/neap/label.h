/* Further names for a graph's values, to tap them by. */
#ifndef NEAP_LABEL_H
#define NEAP_LABEL_H

#include <neap/graph.h>

/* A value may have several labels. A name that is given again moves to the new value. Labels change
 * no result, and are not saved with the graph. */
NEAP_API neap_status neap_graph_label(neap_graph *graph, const char *name, const neap_value *value,
                                      neap_error *error);

#endif
