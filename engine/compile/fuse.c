/* Decides, from the outputs back, which values are computed inside their readers' loops and which
 * are stored. */
#include "compile/fuser.h"

#include "compile/operands.h"
#include "ir/foreign.h"

#include <string.h>

static bool covers_in_order(np_builder *b, const np_site *site)
{
    const np_cluster *cluster = site->cluster;
    np_dim stride = np_dim_of(1);
    int last = cluster->domain.rank - 1;
    for (int axis = last; axis >= 0; axis--) {
        if (axis == last && cluster->channels > 1 && np_dim_is(site->at.strides[axis], 0)) {
            continue;
        }
        if (!np_dim_same(site->at.strides[axis], stride)) {
            return false;
        }
        stride = np_dim_mul(b, stride, cluster->domain.extents[axis]);
    }
    return np_dim_same(stride, np_shape_count(b, &site->value->shape));
}

static bool compute_if_allowed(np_fuser *f, np_site *site)
{
    return site->computed ||
           (np_may_enter(f, site->cluster, site->value) &&
            (site->value->kind == NP_VIEW || np_cluster_has_room(site->cluster, 1)) &&
            np_site_compute(f, site));
}

static bool is_output(const np_buffer *buffer)
{
    return buffer && (buffer->kind == NP_BUFFER_OUTPUT || buffer->kind == NP_BUFFER_STATE);
}

/* Outputs of one shape are best made in one pass, as they mostly share their operands. */
static void offer_to_newest(np_fuser *f, const np_value *value)
{
    np_cluster *newest = f->clusters.count ? f->clusters.items[f->clusters.count - 1] : NULL;
    if (newest && newest->sequence == f->stages.count && f->fusion != NEAP_FUSION_OFF &&
        newest->sequence > f->demands[value->id].first_reader &&
        is_output(newest->stores.items[0].buffer) &&
        np_domain_matches(f->builder, &newest->domain, value) &&
        np_shape_same(&newest->stores.items[0].site->value->shape, &value->shape) &&
        np_is_affordable(f, value, newest)) {
        np_affine dense = np_affine_dense(f->builder, &newest->domain);
        np_site_add(f, newest, value, &dense);
    }
}

static np_cluster *earliest_cluster(const np_demand *demand, bool *is_only)
{
    np_cluster *earliest = NULL;
    *is_only = true;
    for (const np_site *site = demand->sites; site; site = site->next) {
        *is_only = *is_only && (!earliest || earliest == site->cluster);
        if (!earliest || site->cluster->sequence > earliest->sequence) {
            earliest = site->cluster;
        }
    }
    return earliest;
}

/* A cluster that visits each pixel of the value can store it whole once it has a channel axis. */
static void widen_to_channels(np_fuser *f, const np_value *value, np_cluster *cluster)
{
    int64_t width = value->shape.rank ? value->shape.dims[value->shape.rank - 1].code : 1;
    np_domain wider = cluster->domain;
    if (width < 2 || width > NP_MAX_CHANNELS || wider.rank == NP_MAX_LOOPS ||
        cluster->channels > 1 || (cluster->streams + NP_MAX_CHANNELS) * width > NP_MAX_STREAMS) {
        return;
    }
    wider.extents[wider.rank++] = np_dim_of(width);
    if (!np_domain_matches(f->builder, &wider, value)) {
        return;
    }
    np_affine dense = np_affine_dense(f->builder, &wider);
    for (const np_site *site = f->demands[value->id].sites; site; site = site->next) {
        if (site->cluster == cluster &&
            memcmp(site->at.strides, dense.strides, cluster->domain.rank * sizeof(np_dim)) == 0) {
            cluster->domain = wider;
            cluster->channels = (int)width;
            np_site_add(f, cluster, value, &dense);
            return;
        }
    }
}

/* Stores the value from the cluster that needs it first, if that computes all of it anyway. */
static bool store_from_reader(np_fuser *f, const np_value *value)
{
    np_demand *demand = &f->demands[value->id];
    bool is_only;
    np_cluster *home = earliest_cluster(demand, &is_only);
    if (!home || home->sequence <= demand->first_reader || !np_is_affordable(f, value, home)) {
        return false;
    }
    widen_to_channels(f, value, home);
    np_site *whole = NULL;
    for (np_site *site = demand->sites; site; site = site->next) {
        whole = site->cluster == home && covers_in_order(f->builder, site) ? site : whole;
    }
    for (np_site *site = demand->sites; whole && site; site = site->next) {
        if (site->cluster == home && !site->computed && !np_site_compute(f, site)) {
            return false;
        }
    }
    if (whole) {
        np_site_store(f, whole, np_fuser_buffer(f, value, 0), &whole->at);
    }
    return whole;
}

static bool compute_sites(np_fuser *f, const np_value *value)
{
    bool all = true;
    for (np_site *site = f->demands[value->id].sites; site; site = site->next) {
        all = compute_if_allowed(f, site) && all;
    }
    return all;
}

static np_apart why_alone(const np_fuser *f, const np_value *value)
{
    const np_demand *demand = &f->demands[value->id];
    bool is_only;
    const np_cluster *home = earliest_cluster(demand, &is_only);
    if (!home || home->sequence <= demand->first_reader) {
        return NP_APART_WHOLE;
    }
    np_apart cost = np_why_unaffordable(f, value, home);
    return cost ? cost : is_only ? NP_APART_LAYOUT : NP_APART_SHARED;
}

static void note_stored(np_fuser *f, const np_value *value, np_apart apart)
{
    np_buffer *buffer = np_fuser_buffer(f, value, 0);
    buffer->origin = value->origin;
    buffer->apart = apart;
}

static void place_fusible(np_fuser *f, const np_value *value)
{
    np_demand *demand = &f->demands[value->id];
    bool is_only;
    const np_cluster *earliest = earliest_cluster(demand, &is_only);
    if (!earliest && !demand->buffer) {
        return;
    }
    bool repeats = np_is_cheap(value) ||
                   (!demand->buffer &&
                    (is_only ? np_is_affordable(f, value, earliest) : np_is_shared_out(f, value)));
    if (repeats && compute_sites(f, value) && !demand->buffer) {
        return;
    }
    if (is_output(demand->buffer) && value->kind != NP_VIEW &&
        (value->kind != NP_CONCAT || np_joins_channels(f, value))) {
        offer_to_newest(f, value);
    }
    if (store_from_reader(f, value)) {
        note_stored(f, value, is_only ? NP_APART_WHOLE : NP_APART_SHARED);
        np_load_rest(f, value);
    } else {
        note_stored(f, value, why_alone(f, value));
        np_store_alone(f, value);
    }
}

static void place_primitive(np_fuser *f, const np_value *value)
{
    np_load_rest(f, value);
    np_buffer *result = f->demands[value->id].buffer;
    if (!result) {
        return;
    }
    /* Until ordering and grouping have tried to join it to its reader. */
    const bool joins_rows = value->kind == NP_REDUCE || value->kind == NP_STENCIL;
    note_stored(f, value,
                !f->demands[value->id].sites ? NP_APART_WHOLE
                : joins_rows                 ? NP_APART_ORDER
                                             : NP_APART_KERNEL);
    np_stage *stage = np_fuser_stage(f, value->kind, value->origin);
    np_access *operands = NP_NEW(f->region, np_access, value->operand_count);
    for (int i = 0; i < value->operand_count; i++) {
        const np_value *source = np_operand_source(f->builder, f->sink->targets[f->target].backend,
                                                   value, i, &operands[i]);
        operands[i].buffer = np_fuser_buffer(f, source, f->stages.count);
    }
    for (size_t i = value->kind == NP_FOREIGN ? np_link_count(value->details_size) : 0; i-- > 0;) {
        NP_PUSH(f->region, &stage->members, ((const np_link *)value->details)[i].origin);
    }
    stage->details = value->details;
    stage->details_size = value->details_size;
    stage->operands = operands;
    stage->operand_count = value->operand_count;
    stage->result = np_whole_access(f->builder, value);
    stage->result.buffer = result;
}

static void demand_outputs(np_fuser *f, const np_module *module)
{
    for (size_t i = 0; i < module->output_count - module->check_count; i++) {
        const np_value *value = module->outputs[i];
        np_buffer *buffer = f->sink->buffers.items[f->plan->input_count + f->plan->param_count + i];
        if (!np_is_leaf(value) && !f->demands[value->id].buffer) {
            f->demands[value->id].buffer = buffer;
        } else if (buffer->bytes) {
            f->target = value->kind == NP_FOREIGN ? 0 : value->target;
            np_domain shape = np_domain_of(value);
            np_affine dense = np_affine_dense(f->builder, &shape);
            np_cluster_open(f, value, &shape, buffer, &dense, value->origin);
        }
    }
}

static void list_members(np_fuser *f, const np_cluster *cluster)
{
    for (size_t i = 0; i < cluster->settled.count; i++) {
        const np_site *site = cluster->settled.items[i];
        if (site->computed && site->value->kind != NP_VIEW) {
            NP_PUSH(f->region, &cluster->stage->members, site->value->origin);
        }
    }
}

static void free_region(void *region)
{
    np_region_free(region);
}

np_stage_list np_fuse(np_module *module, neap_fusion fusion, np_sink *sink, const np_plan *plan)
{
    np_builder *b = &module->builder;
    np_fuser f = {
        b, b->region, sink, plan, 0, fusion, NP_NEW(b->region, np_demand, b->values.count)};
    demand_outputs(&f, module);
    if (module->check_count) {
        np_fuser_buffer(&f, module->outputs[module->output_count - 1], 0);
    }
    for (size_t id = b->values.count; id-- > 0;) {
        const np_value *value = b->values.items[id];
        f.target = value->target;
        if (np_is_leaf(value)) {
            np_load_rest(&f, value);
        } else if (np_value_count(value) > 0) {
            (value->kind > NP_CONCAT ? place_primitive : place_fusible)(&f, value);
        }
    }
    np_region *scratch = NP_NEW(b->region, np_region, 1);
    *scratch = (np_region){.heap = b->region->heap, .trap = b->trap};
    np_region_defer(b->region, free_region, scratch);
    for (size_t i = 0; i < f.clusters.count; i++) {
        f.clusters.items[i]->stage->nest = np_cluster_nest(b, f.clusters.items[i], sink, scratch);
        np_region_reset(scratch);
        if (sink->survey || sink->target_count > 1) {
            list_members(&f, f.clusters.items[i]);
        }
    }
    for (size_t i = 0, last = f.stages.count - 1; i < f.stages.count / 2; i++) {
        np_stage *swapped = f.stages.items[i];
        f.stages.items[i] = f.stages.items[last - i];
        f.stages.items[last - i] = swapped;
    }
    return f.stages;
}
