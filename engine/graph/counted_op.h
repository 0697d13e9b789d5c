/* How a descriptor that has an `owner` begins. */
#ifndef NP_GRAPH_COUNTED_OP_H
#define NP_GRAPH_COUNTED_OP_H

#include "graph/descriptor.h"
#include <stdatomic.h>

typedef struct np_counted_op {
    np_op op;
    atomic_size_t uses; /* by the nodes of living graphs */
} np_counted_op;

#endif
