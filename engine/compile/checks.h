/* For check_finite: a chain of checks on the results of each node, in the nodes' order. */
#ifndef NP_COMPILE_CHECKS_H
#define NP_COMPILE_CHECKS_H

#include "graph/graph.h"

typedef struct np_checks {
    np_builder *builder;
    np_value *const *values; /* as lowered; this and the next two by the index of a graph's value */
    np_value **findings;     /* NULL where the run has failed unless the value is finite */
    bool *is_steady;         /* it follows from constants and shapes */
    np_value *last;
} np_checks;

np_checks np_checks_begin(np_builder *b, np_value *const *values, size_t value_count);

/* Just after the node was lowered into the builder's values from `first` on. `needed` goes by the
 * index of a graph's value. */
void np_check_node(np_checks *checks, const np_node *node, size_t first, const bool *needed);

void np_check_output(np_checks *checks, const neap_value *value);

#endif
