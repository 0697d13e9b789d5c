/* A cluster is a map stage while it grows: a domain to loop over, and the values that are computed
 * or loaded at each point of it. Fusion walks from the outputs back, so a cluster begins with what
 * it stores and takes in that value's operands, one site at a time. */
#ifndef NP_COMPILE_CLUSTER_H
#define NP_COMPILE_CLUSTER_H

#include "compile/affine.h"
#include "runtime/backend.h"

/* One use of a value in a cluster: the element that each point of the domain needs. */
typedef struct np_site {
    const np_value *value;
    struct np_cluster *cluster;
    np_affine at;
    struct np_site *next; /* of the same value */

    bool computed;
    np_buffer *buffer; /* to load it from, or a gather's table */

    /* A concat has one for each channel, or just one if they all agree. */
    struct np_site *operands[NP_MAX_CHANNELS];
    int results[NP_MAX_CHANNELS]; /* instructions, per channel */
} np_site;

typedef struct np_store {
    const np_site *site;
    np_buffer *buffer;
    np_affine at;
} np_store;

typedef struct np_cluster {
    np_stage *stage;
    size_t sequence; /* of creation; a higher one runs earlier */
    np_domain domain;
    int channels;  /* the last axis's extent if that can be unrolled, otherwise 1 */
    bool unrolled; /* it must be */
    int streams;   /* an upper bound, per channel */
    int most_streams;
    int computed;
    NP_LIST(np_site *) sites;
    NP_LIST(np_site *) settled; /* each before its operands */
    NP_LIST(np_store) stores;
} np_cluster;

/* Whether the walk stays in place from one channel to the next. */
static inline bool np_same_for_channels(const np_cluster *cluster, const np_affine *at)
{
    return cluster->channels == 1 || np_dim_is(at->strides[cluster->domain.rank - 1], 0);
}

/* nest.c: the finished cluster's loops and program, in the sink's `work` region. */
np_loop_nest *np_cluster_nest(np_builder *b, const np_cluster *cluster, const np_sink *sink,
                              np_region *scratch);

#endif
