#include "compile/span.h"

#include "base/checked.h"
#include "ir/stencil.h"

/* Whether the iterations of row y touch only row y of the stream's buffer. */
static bool stays_in_row(const np_loop_nest *nest, int stream, int64_t rows)
{
    const np_walk *walk = &nest->walks[stream];
    const np_stream *walked = &nest->program.streams[stream];
    int64_t count = walk->buffer->bytes / nk_storage_size(walked->storage);
    int64_t reach[2] = {walk->offset, walk->offset + walked->channels - 1};
    int64_t left = np_nest_iterations(nest) / rows;
    int64_t row_stride = count / rows;
    for (int loop = nest->depth - 1; loop >= 0; loop--) {
        int64_t inner = np_least(nest->extents[loop], left);
        int64_t outer = nest->extents[loop] / inner;
        if (left % inner || nest->extents[loop] % inner ||
            (outer > 1 && walk->strides[loop] * inner != row_stride)) {
            return false;
        }
        reach[walk->strides[loop] > 0] += walk->strides[loop] * (inner - 1);
        left /= inner;
        row_stride *= outer;
    }
    return walked->role != NP_STREAM_TABLE && count % rows == 0 && reach[0] >= 0 &&
           reach[1] < count / rows;
}

static bool map_fits(const np_stage_span *s, const np_loop_nest *nest)
{
    if (np_nest_iterations(nest) % s->rows || np_nest_crossed_loop(nest) >= 0) {
        return false;
    }
    for (int i = 0; i < nest->program.stream_count; i++) {
        const np_buffer *buffer = nest->walks[i].buffer;
        if (buffer && (buffer->writers == 1 || nest->program.streams[i].role != NP_STREAM_WRITE) &&
            np_is_made_in(s, buffer) && (buffer->writers > 1 || !stays_in_row(nest, i, s->rows))) {
            return false;
        }
    }
    return true;
}

static bool source_fits(const np_stage_span *s, const np_access *source)
{
    return !np_is_made_in(s, source->buffer) ||
           (source->buffer->writers == 1 && np_access_bytes(source) == source->buffer->bytes);
}

bool np_stage_fits(const np_stage_span *s, const np_stage *stage, np_group_kind kind)
{
    const np_stencil_details *stencil = stage->details;
    switch (stage->kind) {
    case NP_MAP:
        return map_fits(s, stage->nest);
    case NP_REDUCE:
        return stage->result.shape[0] % s->rows == 0 && source_fits(s, stage->operands);
    case NP_STENCIL:
        return kind == NP_GROUP_BAND && stage->result.shape[0] == s->rows &&
               source_fits(s, stage->operands) &&
               !(stencil->border == NP_BORDER_WRAP &&
                 np_is_made_in(s, stage->operands[0].buffer)) &&
               !(stage->operand_count > 1 && np_is_made_in(s, stage->operands[1].buffer));
    default:
        return false;
    }
}
