#include "compile/fuser.h"

#include "ir/views.h"

#include <string.h>

/* Past these, a program outgrows the instruction cache and the registers. */
enum { MOST_COMPUTED = 2048, MOST_STREAMS = 48 };

np_stage *np_fuser_stage(np_fuser *f, np_primitive kind, const np_origin *origin)
{
    np_stage *stage = NP_NEW(f->region, np_stage, 1);
    stage->kind = kind;
    stage->origin = origin;
    stage->target = f->target;
    NP_PUSH(f->region, &f->stages, stage);
    return stage;
}

np_buffer *np_value_buffer(np_builder *b, np_sink *sink, const np_value *value)
{
    int64_t size = (int64_t)neap_type_size(value->type);
    np_buffer *buffer = np_sink_temporary(sink, np_value_count(value) * size);
    buffer->bytes = np_dim_mul(b, np_shape_count(b, &value->shape), np_dim_of(size)).code;
    return buffer;
}

static np_buffer *make_buffer(np_fuser *f, const np_value *value)
{
    if (value->kind == NP_INPUT || value->kind == NP_PARAM) {
        size_t first = value->kind == NP_PARAM ? f->plan->input_count : 0;
        return f->sink->buffers.items[first + (size_t)((const np_source *)value->details)->port];
    }
    if (value->kind == NP_STATE) {
        return f->sink->buffers
            .items[f->plan->states[((const np_source *)value->details)->port].live_slot];
    }
    np_buffer *buffer = np_value_buffer(f->builder, f->sink, value);
    if (value->kind == NP_CONSTANT) {
        buffer->kind = NP_BUFFER_CONSTANT;
        buffer->data = value->data;
    } else if (value->kind == NP_SIZES) {
        buffer->kind = NP_BUFFER_PARAM;
        buffer->data = np_region_bulk(f->region, (size_t)buffer->bytes);
        buffer->sizes = value;
    }
    return buffer;
}

np_buffer *np_fuser_buffer(np_fuser *f, const np_value *value, size_t reader)
{
    np_demand *demand = &f->demands[value->id];
    if (!demand->buffer) {
        demand->buffer = make_buffer(f, value);
    }
    demand->first_reader = reader > demand->first_reader ? reader : demand->first_reader;
    return demand->buffer;
}

static int stream_cost(const np_value *value)
{
    while (value->kind == NP_VIEW && np_value_count(value->operands[0]) == 1) {
        value = value->operands[0];
    }
    return value->kind != NP_CONSTANT || np_value_count(value) > 1;
}

np_site *np_site_add(np_fuser *f, np_cluster *cluster, const np_value *value, const np_affine *at)
{
    /* A repeat that this short search misses only costs time: the assembler merges it later. */
    enum { MOST_SEARCHED = 32 };
    np_demand *demand = &f->demands[value->id];
    np_site *site = demand->sites;
    for (int searched = 0; site && searched < MOST_SEARCHED; site = site->next, searched++) {
        if (site->cluster == cluster && memcmp(&site->at, at, sizeof *at) == 0) {
            return site;
        }
    }
    site = NP_NEW(f->region, np_site, 1);
    *site = (np_site){value, cluster, *at, demand->sites};
    NP_PUSH(f->region, &cluster->sites, site);
    cluster->streams += stream_cost(value);
    return demand->sites = site;
}

void np_site_store(np_fuser *f, np_site *site, np_buffer *buffer, const np_affine *to)
{
    NP_PUSH(f->region, &site->cluster->stores, (np_store){site, buffer, *to});
    site->cluster->streams++;
}

static int channels_of(np_dim last_extent)
{
    return last_extent.code <= NP_MAX_CHANNELS ? (int)last_extent.code : 1;
}

np_site *np_cluster_open(np_fuser *f, const np_value *value, const np_domain *shape,
                         np_buffer *buffer, const np_affine *to, const np_origin *origin)
{
    np_cluster *cluster = NP_NEW(f->region, np_cluster, 1);
    cluster->stage = np_fuser_stage(f, NP_MAP, origin);
    cluster->sequence = f->stages.count;
    cluster->channels = 1;
    const int most_streams = f->sink->targets[f->target].backend->most_streams;
    cluster->most_streams = most_streams ? most_streams : MOST_STREAMS;
    NP_PUSH(f->region, &f->clusters, cluster);
    np_domain *domain = &cluster->domain;
    np_affine stored = {to->offset};
    for (int axis = 0; axis < shape->rank; axis++) {
        if (!np_dim_is(shape->extents[axis], 1)) {
            stored.strides[domain->rank] = to->strides[axis];
            domain->extents[domain->rank++] = shape->extents[axis];
            cluster->channels = channels_of(shape->extents[axis]);
        }
    }
    np_affine dense = np_affine_dense(f->builder, domain);
    np_site *site = np_site_add(f, cluster, value, &dense);
    np_site_store(f, site, buffer, &stored);
    return site;
}

static bool streams_fit(const np_cluster *cluster, int streams, int channels)
{
    return streams <= cluster->most_streams && streams * channels <= NP_MAX_STREAMS;
}

bool np_cluster_has_room(const np_cluster *cluster, int sites)
{
    /* A site can turn into one per channel, and bring a store. */
    return (cluster->computed + sites) * cluster->channels <= MOST_COMPUTED &&
           streams_fit(cluster, cluster->streams + sites * NP_MAX_CHANNELS, cluster->channels);
}

static bool split_domain(np_builder *b, np_cluster *cluster, np_split split)
{
    np_domain *domain = &cluster->domain;
    bool last = split.axis == domain->rank - 1;
    if (np_dim_is(split.inner, 0) || domain->rank == NP_MAX_LOOPS ||
        (last && cluster->channels > 1)) {
        return false;
    }
    if (last && streams_fit(cluster, cluster->streams, channels_of(split.inner))) {
        cluster->channels = channels_of(split.inner);
    }
    for (int axis = domain->rank++; axis > split.axis; axis--) {
        domain->extents[axis] = domain->extents[axis - 1];
    }
    domain->extents[split.axis] = split.outer;
    domain->extents[split.axis + 1] = split.inner;
    for (size_t i = 0; i < cluster->sites.count; i++) {
        np_affine_split(b, &cluster->sites.items[i]->at, split);
    }
    for (size_t i = 0; i < cluster->stores.count; i++) {
        np_affine_split(b, &cluster->stores.items[i].at, split);
    }
    return true;
}

static bool follow_view(np_fuser *f, np_site *site)
{
    np_domain shape = np_domain_of(site->value);
    np_affine inner = np_affine_of_view(site->value);
    np_affine both;
    np_split split;
    while (
        !np_compose(f->builder, &site->cluster->domain, &site->at, &shape, &inner, &both, &split)) {
        if (!split_domain(f->builder, site->cluster, split)) {
            return false;
        }
    }
    site->operands[0] = np_site_add(f, site->cluster, site->value->operands[0], &both);
    return true;
}

/* The part of a concat that holds all of a walk, and the same walk within that part. */
static const np_value *part_holding(np_builder *b, const np_value *concat, const np_domain *domain,
                                    np_affine *at)
{
    int axis = (int)((const np_concat_details *)concat->details)->axis;
    np_domain shape = np_domain_of(concat);
    np_affine along = {0};
    along.strides[axis] = np_dim_of(1);
    np_dim reach[2];
    if (!np_compose(b, domain, at, &shape, &along, &along, NULL) ||
        !np_affine_reach(b, domain, &along, reach)) {
        return NULL;
    }
    np_dim start = np_dim_of(0);
    for (int i = 0; i < concat->operand_count && np_dim_gap(b, start, reach[0]).low >= 0; i++) {
        np_domain part = np_domain_of(concat->operands[i]);
        np_dim end = np_dim_add(b, start, part.extents[axis]);
        if (np_dim_gap(b, reach[1], end).low > 0) {
            np_affine within = np_affine_dense(b, &part);
            within.offset = np_dim_sub(b, np_dim_of(0), np_dim_mul(b, start, within.strides[axis]));
            return np_compose(b, domain, at, &shape, &within, at, NULL) ? concat->operands[i]
                                                                        : NULL;
        }
        start = end;
    }
    return NULL;
}

static bool follow_concat(np_fuser *f, np_site *site)
{
    np_cluster *cluster = site->cluster;
    np_builder *b = f->builder;
    np_affine at[NP_MAX_CHANNELS] = {site->at};
    const np_value *parts[NP_MAX_CHANNELS] = {part_holding(b, site->value, &cluster->domain, at)};
    int count = 1;
    if (!parts[0]) {
        if (np_same_for_channels(cluster, &site->at)) {
            return false;
        }
        int last = cluster->domain.rank - 1;
        for (count = 0; count < cluster->channels; count++) {
            at[count] = site->at;
            at[count].offset = np_dim_add(b, site->at.offset,
                                          np_dim_mul(b, np_dim_of(count), site->at.strides[last]));
            at[count].strides[last] = np_dim_of(0);
            parts[count] = part_holding(b, site->value, &cluster->domain, &at[count]);
            if (!parts[count]) {
                return false;
            }
        }
        cluster->unrolled = true;
    }
    for (int i = 0; i < count; i++) {
        site->operands[i] = np_site_add(f, cluster, parts[i], &at[i]);
    }
    return true;
}

bool np_site_compute(np_fuser *f, np_site *site)
{
    const np_value *value = site->value;
    np_cluster *cluster = site->cluster;
    if ((value->kind == NP_VIEW && !follow_view(f, site)) ||
        (value->kind == NP_CONCAT && !follow_concat(f, site))) {
        return false;
    }
    if (value->kind == NP_GATHER) {
        const np_value *table = value->operands[0];
        table = np_is_reshape(f->builder, table) ? table->operands[0] : table;
        site->buffer = np_fuser_buffer(f, table, cluster->sequence);
        site->operands[0] = np_site_add(f, cluster, value->operands[1], &site->at);
    }
    for (int i = 0; value->kind == NP_MAP && i < value->operand_count; i++) {
        site->operands[i] = np_site_add(f, cluster, value->operands[i], &site->at);
    }
    if (value->kind != NP_GATHER && value->kind != NP_INDEX) {
        cluster->streams -= stream_cost(value);
    }
    cluster->computed += value->kind != NP_VIEW;
    site->computed = true;
    NP_PUSH(f->region, &cluster->settled, site);
    return true;
}

void np_site_load(np_fuser *f, np_site *site)
{
    site->buffer = np_fuser_buffer(f, site->value, site->cluster->sequence);
    NP_PUSH(f->region, &site->cluster->settled, site);
}
