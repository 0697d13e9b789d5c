#include "compile/cluster.h"

#include "ir/assembler.h"
#include "ir/constants.h"
#include "ir/dim_range.h"

#include <string.h>

typedef struct emitter {
    np_builder *b;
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

static bool crosses_channels_evenly(np_builder *b, const np_cluster *cluster, const np_affine *at)
{
    int last = cluster->domain.rank - 1;
    return last == 0 || np_dim_same(at->strides[last - 1],
                                    np_dim_mul(b, at->strides[last], np_dim_of(cluster->channels)));
}

/* Channels that every stream crosses evenly are better left as part of one flat loop. */
static bool must_unroll(np_builder *b, const np_cluster *cluster)
{
    if (cluster->channels == 1 || cluster->unrolled) {
        return cluster->unrolled;
    }
    for (size_t i = 0; i < cluster->sites.count; i++) {
        const np_site *site = cluster->sites.items[i];
        bool walks = site->computed ? site->value->kind == NP_INDEX : !is_immediate(site);
        if (walks && !crosses_channels_evenly(b, cluster, &site->at)) {
            return true;
        }
    }
    for (size_t i = 0; i < cluster->stores.count; i++) {
        const np_affine *at = &cluster->stores.items[i].at;
        if (!crosses_channels_evenly(b, cluster, at) || np_same_for_channels(cluster, at)) {
            return true;
        }
    }
    return false;
}

static int64_t moved(np_builder *b, int64_t offset, int64_t steps, np_dim stride)
{
    return np_dim_add(b, (np_dim){offset}, np_dim_mul(b, np_dim_of(steps), stride)).code;
}

static np_dim remainder_of(np_builder *b, np_dim x, int64_t divisor)
{
    np_dim rest;
    np_dim_divide_terms(b, x, np_dim_of(divisor), &rest);
    return rest.code < 0 ? np_dim_of(rest.code + divisor) : rest;
}

static np_walk walk_of(const emitter *e, np_buffer *buffer, const np_affine *at, int channel)
{
    np_walk walk = {buffer, at->offset.code};
    if (e->channels > 1) {
        walk.offset = moved(e->b, walk.offset, channel, at->strides[e->loops.rank]);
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
    bool whole =
        width >= 2 && width <= NP_MAX_CHANNELS &&
        np_dim_is(remainder_of(e->b, np_shape_count(e->b, &site->value->shape), width), 0) &&
        np_dim_is_number(remainder_of(e->b, (np_dim){walk->offset}, width));
    for (int loop = 0; whole && loop < e->loops.rank; loop++) {
        whole = np_dim_is(remainder_of(e->b, (np_dim){walk->strides[loop]}, width), 0);
    }
    return whole;
}

static int emit_load(emitter *e, const np_site *site, int channel)
{
    static const int64_t still[NP_MAX_LOOPS] = {0};
    const np_value *value = site->value;
    np_walk walk = walk_of(e, site->buffer, &site->at, channel);
    if (is_immediate(site)) {
        return np_assemble_constant(&e->assembler, value->type, value->data);
    }
    if (value->kind == NP_CONSTANT && memcmp(walk.strides, still, sizeof still) == 0 &&
        np_dim_is_number((np_dim){walk.offset})) {
        return np_assemble_constant(&e->assembler, value->type,
                                    (const char *)value->data +
                                        walk.offset * (int64_t)neap_type_size(value->type));
    }
    np_stream stream = {NP_STREAM_READ, (nk_storage)value->type, column_stride(e, &walk), 1};
    int within = 0;
    if (reads_interleaved(e, site, &walk)) {
        stream.channels = (int)stream.column_stride;
        within = (int)remainder_of(e->b, (np_dim){walk.offset}, stream.channels).code;
        walk.offset = moved(e->b, walk.offset, -within, np_dim_of(1));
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
        stream.table_count = np_shape_count(e->b, &value->operands[0]->shape).code;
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
        if (per_channel && np_dim_is(store->at.strides[e->loops.rank], 1) &&
            stream.column_stride == e->channels) {
            stream.channels = e->channels;
            within = channel;
            walk.offset = store->at.offset.code;
        }
        np_assemble_access(&e->assembler, NK_STORE, stream_for(e, stream, &walk), within,
                           store->site->results[channel]);
    }
}

static int64_t product_of(np_builder *b, int64_t x, int64_t y)
{
    return np_dim_mul(b, (np_dim){x}, (np_dim){y}).code;
}

static bool loops_join(np_builder *b, const np_loop_nest *nest, int outer, int inner)
{
    for (int i = 0; i < nest->program.stream_count; i++) {
        const int64_t *strides = nest->walks[i].strides;
        if (strides[outer] != product_of(b, strides[inner], nest->extents[inner])) {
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

static void collapse_loops(np_builder *b, np_loop_nest *nest)
{
    int depth = 0;
    for (int loop = 0; loop < nest->depth; loop++) {
        if (depth > 0 && loops_join(b, nest, depth - 1, loop)) {
            nest->extents[loop] = product_of(b, nest->extents[loop], nest->extents[--depth]);
        }
        move_loop(nest, loop, depth++);
    }
    for (; depth < 2; depth++) {
        move_loop(nest, 0, 1);
        nest->extents[0] = 1;
    }
    nest->depth = depth;
}

static void note_range(np_builder *b, np_loop_nest *nest)
{
    const np_program *program = &nest->program;
    np_nest_range *range = nest->range = NP_NEW(b->region, np_nest_range, 1);
    *range = (np_nest_range){1, .program = *program};
    for (int loop = 0; loop < nest->depth; loop++) {
        range->most_iterations *= np_dim_range(b, (np_dim){nest->extents[loop]}).high;
    }
    for (const np_stream *s = program->streams; s < program->streams + program->stream_count; s++) {
        range->changes_program |= np_is_expression(b->dims, s->column_stride) ||
                                  np_is_expression(b->dims, s->table_count);
    }
    for (int i = 0; i < program->instruction_count; i++) {
        const np_instruction *at = &program->instructions[i];
        range->changes_program |=
            at->opcode == NK_CHECK_INDEX && np_is_expression(b->dims, at->immediate);
    }
}

np_loop_nest *np_cluster_nest(np_builder *b, const np_cluster *cluster, const np_sink *sink,
                              np_region *scratch)
{
    np_region *region = sink->work;
    emitter e = {b, cluster, {scratch, sink->context->info.flush_denormals}, 1, cluster->domain};
    if (must_unroll(b, cluster)) {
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
    collapse_loops(b, nest);
    if (b->dims->is_ranged) {
        note_range(b, nest);
    }
    return nest;
}
