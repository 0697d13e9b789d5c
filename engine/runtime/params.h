/* The values of a pipeline's params, published through a triple buffer: a setter never blocks a
 * run, and a run sees all of one change or none of it. */
#ifndef NP_RUNTIME_PARAMS_H
#define NP_RUNTIME_PARAMS_H

#include "graph/graph.h"

typedef struct np_params {
    size_t *offsets; /* of each param in a block */
    size_t bytes;
    char *blocks[3];
    char *latest;      /* the setters' copy of what they last published */
    atomic_int middle; /* the block in transit, and whether it is new */
    atomic_flag setting;
    int front, back;
} np_params;

void np_params_init(np_params *params, np_region *region, const np_port_list *ports);

/* For the running thread: the newest block. It stays unchanged until the next call. */
char *np_params_acquire(np_params *params);

/* For setters, which take turns: a block with the latest values to change, and then either its
 * publication or not. */
char *np_params_begin(np_params *params);
void np_params_end(np_params *params, bool publish);

#endif
