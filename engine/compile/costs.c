/* Whether a value is worth computing where it is read, instead of storing it. */
#include "compile/fuser.h"

#include <string.h>

/* Work this small costs less than a stage of its own. */
enum { FREE_EVALUATIONS = 64, LONG_ROW = 64 };

bool np_may_enter(const np_fuser *f, const np_cluster *cluster, const np_value *value)
{
    return f->fusion != NEAP_FUSION_OFF || value->origin == cluster->stage->origin;
}

bool np_is_cheap(const np_value *value)
{
    if (value->kind == NP_MAP && ((const np_map_details *)value->details)->opcode == NK_CONVERT) {
        value = value->operands[0];
        value = value->kind == NP_VIEW ? value->operands[0] : value;
        return np_is_leaf(value) || value->kind == NP_INDEX;
    }
    return value->kind == NP_VIEW || value->kind == NP_INDEX;
}

/* How often the site is computed. What stays the same along a long row is computed once for it. */
static int64_t evaluations(const np_site *site)
{
    const np_cluster *cluster = site->cluster;
    int rank = cluster->domain.rank - (cluster->channels > 1);
    int64_t count = 1;
    bool moves = false;
    for (int axis = 0; axis < rank; axis++) {
        int64_t extent = cluster->domain.extents[axis];
        moves = moves || site->at.strides[axis];
        count *= axis == rank - 1 && extent >= LONG_ROW && !site->at.strides[axis] ? 1 : extent;
    }
    return (moves ? count : 1) * (np_same_for_channels(cluster, &site->at) ? 1 : cluster->channels);
}

/* Sites that pick channels of one pixel share their instructions once the channels are unrolled. */
static bool same_pixel(const np_site *x, const np_site *y)
{
    const np_shape *shape = &x->value->shape;
    int64_t width = shape->rank ? shape->dims[shape->rank - 1].code : 1;
    int rank = x->cluster->domain.rank - (x->cluster->channels > 1);
    return width <= NP_MAX_CHANNELS && x->at.offset / width == y->at.offset / width &&
           memcmp(x->at.strides, y->at.strides, rank * sizeof(int64_t)) == 0;
}

bool np_is_affordable(const np_fuser *f, const np_value *value, const np_cluster *cluster)
{
    const np_site *first = NULL;
    int count = 0;
    int64_t total = 0;
    for (const np_site *site = f->demands[value->id].sites; site; site = site->next) {
        if (site->cluster != cluster) {
            continue;
        }
        count++;
        if (!first || !same_pixel(first, site)) {
            total = np_least(total + evaluations(site), NP_DIM_LIMIT);
        }
        first = first ? first : site;
    }
    return np_may_enter(f, cluster, value) && np_cluster_has_room(cluster, count + 1) &&
           total <= 2 * np_value_count(value) + FREE_EVALUATIONS;
}

bool np_is_shared_out(const np_fuser *f, const np_value *value)
{
    int64_t left = np_value_count(value);
    for (const np_site *site = f->demands[value->id].sites; site && left >= 0; site = site->next) {
        left -= evaluations(site);
    }
    return left >= 0;
}
