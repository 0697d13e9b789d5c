#include "runtime/stage.h"

#include "base/checked.h"

#include <stdlib.h>
#include <string.h>

int64_t np_access_count(const np_access *access)
{
    return np_product(access->shape, access->rank);
}

int64_t np_access_bytes(const np_access *access)
{
    return np_access_count(access) * (int64_t)neap_type_size(access->type);
}

bool np_access_is_dense(const np_access *access)
{
    int64_t stride = 1;
    for (int axis = access->rank - 1; axis >= 0; stride *= access->shape[axis--]) {
        if (access->shape[axis] > 1 && access->strides[axis] != stride) {
            return np_access_count(access) == 0;
        }
    }
    return true;
}

int64_t np_nest_iterations(const np_loop_nest *nest)
{
    return np_product(nest->extents, nest->depth);
}

int64_t np_nest_crossing_step(const np_loop_nest *nest, int stream, int loop)
{
    enum { LEAST_SIDE = 8 };
    const np_stream *walked = &nest->program.streams[stream];
    const int64_t step = nest->walks[stream].strides[loop];
    const bool crosses = walked->role == NP_STREAM_READ && llabs(step) <= NP_MAX_CHANNELS &&
                         llabs(walked->column_stride) >= LEAST_SIDE &&
                         nest->extents[loop] >= LEAST_SIDE &&
                         nest->extents[nest->depth - 1] >= LEAST_SIDE;
    return crosses ? step : 0;
}

bool np_nest_crosses(const np_loop_nest *nest, int stream, int loop)
{
    return np_nest_crossing_step(nest, stream, loop) == 1;
}

int np_nest_crossed_loop(const np_loop_nest *nest)
{
    for (int stream = 0; stream < nest->program.stream_count; stream++) {
        for (int loop = 0; loop < nest->depth - 1; loop++) {
            if (np_nest_crosses(nest, stream, loop)) {
                return loop;
            }
        }
    }
    return -1;
}

bool np_nest_walks_alike(const np_loop_nest *nest, int stream, int other)
{
    const np_stream *x = &nest->program.streams[stream];
    const np_stream *y = &nest->program.streams[other];
    return x->role != NP_STREAM_TABLE && y->role != NP_STREAM_TABLE && x->channels == y->channels &&
           nk_storage_size(x->storage) == nk_storage_size(y->storage) &&
           nest->walks[stream].offset == nest->walks[other].offset &&
           memcmp(nest->walks[stream].strides, nest->walks[other].strides,
                  nest->depth * sizeof(int64_t)) == 0;
}

static void replace(np_buffer **buffer, const np_buffer *old, np_buffer *replacement)
{
    *buffer = *buffer == old ? replacement : *buffer;
}

void np_stage_replace(np_stage *stage, const np_buffer *old, np_buffer *replacement)
{
    for (int i = 0; stage->nest && i < stage->nest->program.stream_count; i++) {
        replace(&stage->nest->walks[i].buffer, old, replacement);
    }
    for (int i = 0; i < stage->operand_count; i++) {
        replace(&stage->operands[i].buffer, old, replacement);
    }
    replace(&stage->result.buffer, old, replacement);
}

void np_stage_visit(const np_stage *stage,
                    void (*visit)(void *user, np_buffer *buffer, bool writes), void *user)
{
    if (stage->kind != NP_MAP) {
        for (int i = 0; i < stage->operand_count; i++) {
            visit(user, stage->operands[i].buffer, false);
        }
        if (stage->kind != NP_WAIT) {
            visit(user, stage->result.buffer, true);
        }
        return;
    }
    const np_program *program = &stage->nest->program;
    for (int i = 0; i < program->stream_count; i++) {
        if (stage->nest->walks[i].buffer) {
            visit(user, stage->nest->walks[i].buffer, program->streams[i].role == NP_STREAM_WRITE);
        }
    }
}
