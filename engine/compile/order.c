/* The order in which the stages run, and which of them end with a map on each tile. */
#include "compile/order.h"

/* A map is better off as a step of its own if it cuts the result's rows into shorter pieces than
 * this, or jumps elsewhere after fewer elements than that. */
enum { SHORTEST_PIECE = 16, SHORTEST_RUN = 64 };

static void note_variation(void *user, np_buffer *buffer, bool writes)
{
    bool *varies = user;
    *varies = *varies || buffer->varies;
    buffer->varies = buffer->varies || (writes && *varies);
}

void np_put_steady_first(np_stage_list stages, np_region *region)
{
    np_stage **varying = NP_NEW(region, np_stage *, stages.count);
    size_t steady_count = 0;
    size_t varying_count = 0;
    for (size_t i = 0; i < stages.count; i++) {
        /* Twice, since a stage may list what it writes before what it reads. */
        bool varies = false;
        np_stage_visit(stages.items[i], note_variation, &varies);
        np_stage_visit(stages.items[i], note_variation, &varies);
        *(varies ? &varying[varying_count++] : &stages.items[steady_count++]) = stages.items[i];
    }
    for (size_t i = 0; i < varying_count; i++) {
        stages.items[steady_count + i] = varying[i];
    }
}

static bool visits_each_once(const np_loop_nest *nest, const np_walk *walk, int64_t count)
{
    int64_t covered = 1;
    for (int loop = nest->depth - 1; loop >= 0; loop--) {
        if (nest->extents[loop] > 1 && walk->strides[loop] == covered) {
            covered *= nest->extents[loop];
            loop = nest->depth;
        }
    }
    return walk->offset == 0 && covered == count && np_nest_iterations(nest) == count;
}

static bool follows_rows(const np_loop_nest *nest, const np_access *result)
{
    int64_t row = 1;
    for (int axis = result->rank - 1; axis >= 0 && row == 1; axis--) {
        row = result->shape[axis];
    }
    int64_t line = nest->extents[nest->depth - 1];
    return line % row == 0 || (row % line == 0 && line >= SHORTEST_PIECE);
}

static bool has_long_runs(const np_loop_nest *nest, const np_walk *walk)
{
    int64_t line = nest->extents[nest->depth - 1], run = line;
    for (int loop = 0; loop < nest->depth - 1; loop++) {
        run *= walk->strides[loop] == line ? nest->extents[loop] : 1;
    }
    return run >= SHORTEST_RUN || run == np_nest_iterations(nest);
}

static bool works_on_tiles(const np_loop_nest *nest, const np_access *result)
{
    int readers = 0;
    for (int i = 0; i < nest->program.stream_count; i++) {
        const np_stream *stream = &nest->program.streams[i];
        if (nest->walks[i].buffer == result->buffer &&
            (readers++ > 0 || stream->role != NP_STREAM_READ || stream->column_stride != 1 ||
             !visits_each_once(nest, &nest->walks[i], np_access_count(result)) ||
             !has_long_runs(nest, &nest->walks[i]))) {
            return false;
        }
    }
    return follows_rows(nest, result) && np_nest_crossed_loop(nest) < 0;
}

typedef struct pairing {
    neap_fusion fusion;
    np_stage **unread; /* by slot: the stage that could take its result's first reader */
    np_stage *reader, *chosen;
} pairing;

/* Of several stages that a map reads, the last takes it. */
static void offer_reader(void *user, np_buffer *buffer, bool writes)
{
    pairing *p = user;
    np_stage *writer = p->unread[buffer->slot];
    if (writes || !writer) {
        return;
    }
    p->unread[buffer->slot] = NULL;
    if (p->reader->kind != NP_MAP) {
        buffer->apart = NP_APART_WHOLE;
    } else if (p->fusion == NEAP_FUSION_OFF && writer->origin != p->reader->origin) {
        buffer->apart = NP_APART_FUSION_OFF;
    } else if (!works_on_tiles(p->reader->nest, &writer->result)) {
        buffer->apart = NP_APART_LAYOUT;
    } else {
        buffer->apart = NP_APART_TAKEN;
        p->chosen = p->chosen && p->chosen->position > writer->position ? p->chosen : writer;
    }
}

/* A stage can wait for its first reader, as no buffer changes once it has been read. */
static void pair_with_maps(np_stage_list stages, neap_fusion fusion, const np_sink *sink)
{
    pairing p = {fusion, NP_NEW(sink->work, np_stage *, sink->buffers.count)};
    np_stage **leaders = NP_NEW(sink->work, np_stage *, stages.count);
    for (size_t i = 0; i < stages.count; i++) {
        np_stage *stage = p.reader = stages.items[i];
        stage->position = i;
        p.chosen = NULL;
        np_stage_visit(stage, offer_reader, &p);
        if (p.chosen) {
            leaders[i] = p.chosen;
            p.chosen->epilogue = stage;
            p.chosen->result.buffer->apart = NP_APART_SHARED;
        } else if (stage->kind < NP_FOREIGN &&
                   sink->targets[stage->target].backend->takes_epilogue(stage)) {
            p.unread[stage->result.buffer->slot] = stage;
        }
    }
    for (size_t i = 0, placed = 0; i < stages.count; i++) {
        np_stage *stage = stages.items[i];
        if (leaders[i]) {
            stages.items[placed++] = leaders[i];
        }
        if (!stage->epilogue) {
            stages.items[placed++] = stage;
        }
    }
}

static void note_use(void *user, np_buffer *buffer, bool writes)
{
    const np_stage *stage = user;
    buffer->writers += writes && buffer->last_writer != stage;
    *(writes ? &buffer->last_writer : &buffer->last_reader) = stage;
}

void np_order_stages(np_stage_list stages, neap_fusion fusion, const np_sink *sink)
{
    if (sink->target_count == 1) {
        np_put_steady_first(stages, sink->work);
    }
    pair_with_maps(stages, fusion, sink);
    for (size_t i = 0; i < stages.count; i++) {
        stages.items[i]->position = i;
        np_stage_visit(stages.items[i], note_use, stages.items[i]);
    }
}
