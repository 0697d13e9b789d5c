#include "compile/cluster.h"

#include "ir/assembler.h"
#include "ir/constants.h"

#include <string.h>

typedef struct emitter {
    const np_cluster *cluster;
    np_assembler assembler;
    int channels;    /* 1 unless the last axis is unrolled */
    np_domain loops; /* the domain without an unrolled axis */
    NP_LIST(np_walk) walks;
} emitter;

static bool is_immediate(const np_site *site)
{
    double number;
    return site->value->kind == NP_CONSTANT && np_is_uniform(site->value, &number);
}

static bool crosses_channels_evenly(const np_cluster *cluster, const np_affine *at)
{
    int last = cluster->domain.rank - 1;
    return last == 0 || at->strides[last - 1] == at->strides[last] * cluster->channels;
}

/* Channels that every stream crosses evenly are better left as part of one flat loop. */
static bool must_unroll(const np_cluster *cluster)
{
    if (cluster->channels == 1 || cluster->unrolled) {
        return cluster->unrolled;
    }
    for (size_t i = 0; i < cluster->sites.count; i++) {
        const np_site *site = cluster->sites.items[i];
        bool walks = site->computed ? site->value->kind == NP_INDEX : !is_immediate(site);
        if (walks && !crosses_channels_evenly(cluster, &site->at)) {
            return true;
        }
    }
    for (size_t i = 0; i < cluster->stores.count; i++) {
        const np_affine *at = &cluster->stores.items[i].at;
        if (!crosses_channels_evenly(cluster, at) || np_same_for_channels(cluster, at)) {
            return true;
        }
    }
    return false;
}

static np_walk walk_of(const emitter *e, np_buffer *buffer, const np_affine *at, int channel)
{
    np_walk walk = {buffer, at->offset};
    if (e->channels > 1) {
        walk.offset += channel * at->strides[e->loops.rank];
    }
    memcpy(walk.strides, at->strides, e->loops.rank * sizeof *walk.strides);
    return walk;
}

static int64_t column_stride(const emitter *e, const np_walk *walk)
{
    return e->loops.rank ? walk->strides[e->loops.rank - 1] : 0;
}

static int stream_for(emitter *e, np_stream stream, const np_walk *walk)
{
    np_assembler *a = &e->assembler;
    for (size_t i = 0; i < a->streams.count; i++) {
        const np_stream *known = &a->streams.items[i];
        if (known->role == stream.role && known->storage == stream.storage &&
            known->channels == stream.channels &&
            memcmp(&e->walks.items[i], walk, sizeof *walk) == 0) {
            return (int)i;
        }
    }
    NP_PUSH(a->region, &a->streams, stream);
    NP_PUSH(a->region, &e->walks, *walk);
    return (int)a->streams.count - 1;
}

/* Whether the walk picks one channel of whole pixels, all of which lie within the buffer. */
static bool reads_interleaved(const emitter *e, const np_site *site, const np_walk *walk)
{
    int64_t width = column_stride(e, walk);
    bool whole = width >= 2 && width <= NP_MAX_CHANNELS && np_value_count(site->value) % width == 0;
    for (int loop = 0; whole && loop < e->loops.rank; loop++) {
        whole = walk->strides[loop] % width == 0;
    }
    return whole;
}

static int emit_load(emitter *e, const np_site *site, int channel)
{
    static const int64_t still[NP_MAX_LOOPS] = {0};
    const np_value *value = site->value;
    np_walk walk = walk_of(e, site->buffer, &site->at, channel);
    if (value->kind == NP_CONSTANT &&
        (memcmp(walk.strides, still, sizeof still) == 0 || is_immediate(site))) {
        return np_assemble_constant(&e->assembler, value->type,
                                    (const char *)value->data +
                                        walk.offset * (int64_t)neap_type_size(value->type));
    }
    np_stream stream = {NP_STREAM_READ, (nk_storage)value->type, column_stride(e, &walk), 1};
    int within = 0;
    if (reads_interleaved(e, site, &walk)) {
        stream.channels = (int)stream.column_stride;
        within = (int)(walk.offset % stream.channels);
        walk.offset -= within;
    }
    return np_assemble_access(&e->assembler, NK_LOAD, stream_for(e, stream, &walk), within, 0);
}

static int emit_computed(emitter *e, const np_site *site, int channel)
{
    np_assembler *a = &e->assembler;
    const np_value *value = site->value;
    np_stream stream = {.storage = (nk_storage)value->type, .channels = 1};
    int operands[NP_MAX_CHANNELS] = {0};
    for (int i = 0; i < NP_MAX_CHANNELS && site->operands[i]; i++) {
        operands[i] = site->operands[i]->results[channel];
    }
    switch (value->kind) {
    case NP_INDEX: {
        np_walk walk = walk_of(e, NULL, &site->at, channel);
        stream.role = NP_STREAM_COUNTER;
        stream.column_stride = column_stride(e, &walk);
        return np_assemble_access(a, NK_INDEX, stream_for(e, stream, &walk), 0, 0);
    }
    case NP_GATHER:
        stream.role = NP_STREAM_TABLE;
        stream.table_count = np_value_count(value->operands[0]);
        return np_assemble_access(a, NK_GATHER, stream_for(e, stream, &(np_walk){site->buffer}), 0,
                                  operands[0]);
    case NP_MAP:
        return np_assemble_map(a, value, operands);
    default:
        return operands[site->operands[1] ? channel : 0];
    }
}

static void emit_store(emitter *e, const np_store *store)
{
    bool per_channel = e->channels > 1 && !np_same_for_channels(e->cluster, &store->at);
    for (int channel = 0; channel < (per_channel ? e->channels : 1); channel++) {
        np_walk walk = walk_of(e, store->buffer, &store->at, channel);
        np_stream stream = {NP_STREAM_WRITE, (nk_storage)store->site->value->type,
                            e->loops.rank ? column_stride(e, &walk) : 1, 1};
        int within = 0;
        if (per_channel && store->at.strides[e->loops.rank] == 1 &&
            stream.column_stride == e->channels) {
            stream.channels = e->channels;
            walk.offset -= within = channel;
        }
        np_assemble_access(&e->assembler, NK_STORE, stream_for(e, stream, &walk), within,
                           store->site->results[channel]);
    }
}

static bool loops_join(const np_loop_nest *nest, int outer, int inner)
{
    for (int i = 0; i < nest->program.stream_count; i++) {
        const int64_t *strides = nest->walks[i].strides;
        if (strides[outer] != strides[inner] * nest->extents[inner]) {
            return false;
        }
    }
    return true;
}

static void move_loop(np_loop_nest *nest, int from, int to)
{
    nest->extents[to] = nest->extents[from];
    for (int i = 0; i < nest->program.stream_count; i++) {
        nest->walks[i].strides[to] = nest->walks[i].strides[from];
    }
}

static void collapse_loops(np_loop_nest *nest)
{
    int depth = 0;
    for (int loop = 0; loop < nest->depth; loop++) {
        if (depth > 0 && loops_join(nest, depth - 1, loop)) {
            nest->extents[loop] *= nest->extents[--depth];
        }
        move_loop(nest, loop, depth++);
    }
    for (; depth < 2; depth++) {
        move_loop(nest, 0, 1);
        nest->extents[0] = 1;
    }
    nest->depth = depth;
}

np_loop_nest *np_cluster_nest(const np_cluster *cluster, const np_sink *sink, np_region *scratch)
{
    np_region *region = sink->work;
    emitter e = {cluster, {scratch, sink->context->info.flush_denormals}, 1, cluster->domain};
    if (must_unroll(cluster)) {
        e.channels = cluster->channels;
        e.loops.rank--;
    }
    for (size_t i = cluster->settled.count; i-- > 0;) {
        np_site *site = cluster->settled.items[i];
        e.assembler.origin = site->value->origin;
        for (int channel = 0; channel < e.channels; channel++) {
            site->results[channel] =
                (site->computed ? emit_computed : emit_load)(&e, site, channel);
        }
    }
    for (size_t i = 0; i < cluster->stores.count; i++) {
        emit_store(&e, &cluster->stores.items[i]);
    }
    np_loop_nest *nest = NP_NEW(region, np_loop_nest, 1);
    int *kept = NP_NEW(scratch, int, e.walks.count);
    nest->program = np_assemble_finish(&e.assembler, region, kept);
    nest->walks = NP_NEW(region, np_walk, nest->program.stream_count);
    for (int i = 0; i < nest->program.stream_count; i++) {
        nest->walks[i] = e.walks.items[kept[i]];
    }
    nest->depth = e.loops.rank;
    memcpy(nest->extents, e.loops.extents, e.loops.rank * sizeof *nest->extents);
    collapse_loops(nest);
    return nest;
}
