/* Whether a value is worth computing where it is read, instead of storing it. */
#include "compile/fuser.h"

#include "compile/partitioner.h"

#include <string.h>

/* Work this small costs less than a stage of its own. */
enum { FREE_EVALUATIONS = 64, LONG_ROW = 64 };

static bool is_elsewhere(const np_cluster *cluster, const np_value *value)
{
    return value->target != cluster->stage->target && !np_follows_reader(value);
}

bool np_may_enter(const np_fuser *f, const np_cluster *cluster, const np_value *value)
{
    if (is_elsewhere(cluster, value)) {
        return false;
    }
    /* What stands for a constant is computed once, and not again for each of its readers' rows. */
    if (value->stands_for_constant && value->kind == NP_MAP && np_value_count(value) <= LONG_ROW &&
        !cluster->stores.items[0].site->value->stands_for_constant) {
        return false;
    }
    return f->fusion != NEAP_FUSION_OFF || value->origin == cluster->stage->origin;
}

static bool is_wide(neap_type type)
{
    return type == NEAP_I64 || type == NEAP_F64 || type == NEAP_U32;
}

/* Repeating such a map would bring slow 64-bit lanes into a larger loop that has none. */
static bool narrows(const np_value *value)
{
    return value->kind == NP_MAP && !is_wide(value->type) && is_wide(value->operands[0]->type);
}

bool np_is_cheap(const np_value *value)
{
    if (value->kind == NP_MAP && ((const np_map_details *)value->details)->opcode == NK_CONVERT &&
        !narrows(value)) {
        value = value->operands[0];
        value = value->kind == NP_VIEW ? value->operands[0] : value;
        return np_is_leaf(value) || value->kind == NP_INDEX;
    }
    return value->kind == NP_VIEW || value->kind == NP_INDEX;
}

/* How often the site is computed. What stays the same along a long row is computed once for it. */
static int64_t evaluations(const np_builder *b, const np_site *site)
{
    const np_cluster *cluster = site->cluster;
    int rank = cluster->domain.rank - (cluster->channels > 1);
    int64_t count = 1;
    bool moves = false;
    for (int axis = 0; axis < rank; axis++) {
        int64_t extent = np_dim_range(b, cluster->domain.extents[axis]).high;
        bool stays = np_dim_is(site->at.strides[axis], 0);
        moves = moves || !stays;
        bool is_steady = axis == rank - 1 && extent >= LONG_ROW && stays;
        count *= is_steady && !narrows(site->value) ? 1 : extent;
    }
    return (moves || narrows(site->value) ? count : 1) *
           (np_same_for_channels(cluster, &site->at) ? 1 : cluster->channels);
}

/* Sites that pick channels of one pixel share their instructions once the channels are unrolled. */
static bool same_pixel(np_builder *b, const np_site *x, const np_site *y)
{
    const np_shape *shape = &x->value->shape;
    np_dim width = shape->rank ? shape->dims[shape->rank - 1] : np_dim_of(1);
    np_dim channel;
    int rank = x->cluster->domain.rank - (x->cluster->channels > 1);
    return width.code <= NP_MAX_CHANNELS &&
           np_dim_same(np_dim_divide_terms(b, x->at.offset, width, &channel),
                       np_dim_divide_terms(b, y->at.offset, width, &channel)) &&
           memcmp(x->at.strides, y->at.strides, rank * sizeof(np_dim)) == 0;
}

np_apart np_why_unaffordable(const np_fuser *f, const np_value *value, const np_cluster *cluster)
{
    const np_site *first = NULL;
    int count = 0;
    int64_t total = 0;
    for (const np_site *site = f->demands[value->id].sites; site; site = site->next) {
        if (site->cluster != cluster) {
            continue;
        }
        count++;
        if (!first || !same_pixel(f->builder, first, site)) {
            total = np_least(total + evaluations(f->builder, site), NP_DIM_LIMIT);
        }
        first = first ? first : site;
    }
    if (!np_may_enter(f, cluster, value)) {
        return is_elsewhere(cluster, value)   ? NP_APART_DEVICE
               : f->fusion == NEAP_FUSION_OFF ? NP_APART_FUSION_OFF
                                              : NP_APART_STEADY;
    }
    if (total > 2 * np_value_count(value) + FREE_EVALUATIONS) {
        return NP_APART_REPEATS;
    }
    return np_cluster_has_room(cluster, count + 1) ? NP_NOT_APART : NP_APART_TOO_LARGE;
}

bool np_is_shared_out(const np_fuser *f, const np_value *value)
{
    int64_t left = np_value_count(value);
    for (const np_site *site = f->demands[value->id].sites; site && left >= 0; site = site->next) {
        left -= evaluations(f->builder, site);
    }
    return left >= 0;
}
