/* What the parts of map fusion share. sites.c moves values into clusters, costs.c says what that
 * repeats, and fuse.c decides which to move and which to store. */
#ifndef NP_COMPILE_FUSER_H
#define NP_COMPILE_FUSER_H

#include "compile/cluster.h"
#include "compile/planner.h"

/* What a value's readers have asked of it. They all come before it in fusion's backward walk. */
typedef struct np_demand {
    np_site *sites;
    np_buffer *buffer;
    size_t first_reader; /* the highest sequence of a stage that needs the whole buffer */
} np_demand;

typedef struct np_fuser {
    np_builder *builder;
    np_region *region;
    np_sink *sink;
    const np_plan *plan;
    int target; /* of the stages that are being added */
    neap_fusion fusion;
    np_demand *demands;   /* by id */
    np_stage_list stages; /* the last to run first */
    NP_LIST(np_cluster *) clusters;
} np_fuser;

/* A stage that runs before all those so far. Its sequence is the new count of stages. */
np_stage *np_fuser_stage(np_fuser *f, np_primitive kind, const np_origin *origin);

/* The value's buffer, for a stage of this sequence to read. */
np_buffer *np_fuser_buffer(np_fuser *f, const np_value *value, size_t reader);

/* A new cluster over `shape` that stores the value's elements, in row-major order, at `to`. */
np_site *np_cluster_open(np_fuser *f, const np_value *value, const np_domain *shape,
                         np_buffer *buffer, const np_affine *to, const np_origin *origin);

np_site *np_site_add(np_fuser *f, np_cluster *cluster, const np_value *value, const np_affine *at);
void np_site_store(np_fuser *f, np_site *site, np_buffer *buffer, const np_affine *to);

/* Whether the cluster stays within its limits if that many more sites are computed. */
bool np_cluster_has_room(const np_cluster *cluster, int sites);

/* Each site is settled once, by one of these two. Computing fails for a view or concat that the
 * site's walk cannot follow. */
bool np_site_compute(np_fuser *f, np_site *site);
void np_site_load(np_fuser *f, np_site *site);

/* stores.c: has the value's sites load it, unless they are computed; and also stores it. */
void np_load_rest(np_fuser *f, const np_value *value);
void np_store_alone(np_fuser *f, const np_value *value);

/* Whether a concat only puts the channels of each pixel together. */
bool np_joins_channels(np_fuser *f, const np_value *concat);

/* A cluster holds one target's values, and with fusion off one node's only. */
bool np_may_enter(const np_fuser *f, const np_cluster *cluster, const np_value *value);

/* As cheap to compute again as to load. */
bool np_is_cheap(const np_value *value);

/* What keeps the value's sites in this cluster from all being computed there, if anything. */
np_apart np_why_unaffordable(const np_fuser *f, const np_value *value, const np_cluster *cluster);

static inline bool np_is_affordable(const np_fuser *f, const np_value *value,
                                    const np_cluster *cluster)
{
    return np_why_unaffordable(f, value, cluster) == NP_NOT_APART;
}

/* Whether several clusters want separate parts of it, so that none repeats another's work. */
bool np_is_shared_out(const np_fuser *f, const np_value *value);

#endif
