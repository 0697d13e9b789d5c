/* What runs record about themselves, as counters. Only the advice stage puts them into words. */
#ifndef NP_RUNTIME_FACTS_H
#define NP_RUNTIME_FACTS_H

#include "graph/graph.h"

typedef struct np_port_facts {
    uint64_t replans; /* that a change of this input or param forced on a run */
    int64_t replan_ns;
    bool by_value;        /* the last time, it was the value that changed and not the shape */
    uint64_t allocations; /* runs that allocated this output */
    uint64_t allocated_bytes;
} np_port_facts;

typedef struct np_facts {
    uint64_t runs;
    uint64_t plans;
    uint64_t last_allocations;
    np_port_facts *ports[NP_PORT_KINDS]; /* by neap_port_kind */
} np_facts;

#endif
