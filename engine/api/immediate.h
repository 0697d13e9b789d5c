#ifndef NP_API_IMMEDIATE_H
#define NP_API_IMMEDIATE_H

#include "api/pipeline.h"
#include <neap/immediate.h>

enum { NP_IMMEDIATE_SETS = 64, NP_IMMEDIATE_WAYS = 4, NP_IMMEDIATE_LITERALS = 4 };

typedef struct np_immediate_entry {
    uint64_t hash;
    char *key;
    size_t key_bytes;
    neap_pipeline *pipeline;
} np_immediate_entry;

struct neap_immediate {
    neap_context *context;
    np_trap trap;
    np_region region;  /* for the lists below, which keep their room */
    np_region scratch; /* for building one graph */
    np_immediate_entry entries[NP_IMMEDIATE_SETS][NP_IMMEDIATE_WAYS]; /* the latest in use first */
    neap_tensor *literals[NP_IMMEDIATE_LITERALS];

    neap_immediate *inner; /* takes the calls that come from a callback of the one in progress */
    size_t depth;

    /* The call in progress. */
    bool is_running, is_doomed;
    const np_op *op;
    const neap_arg *args;
    size_t count;
    const np_device *device; /* of the first operand that is on one, or NULL */
    bool has_graph;          /* which may change or be freed, so its pipeline is not kept */
    bool passes_literals;    /* as inputs, so that one plan serves every number */
    NP_LIST(uint64_t) key;
    NP_LIST(neap_tensor *) inputs;
    NP_LIST(neap_tensor *) results;
    neap_graph *graph;
    neap_pipeline *pipeline;
};

/* For the call in progress, and both raise. The first fills `key` and `inputs`, and the second
 * then makes `graph` and `pipeline`. */
void np_immediate_make_key(neap_immediate *im);
void np_immediate_build(neap_immediate *im);

#endif
