#include "backends/cpu/contraction/epilogue.h"

#include "backends/cpu/map.h"
#include "backends/cpu/primitives.h"
#include "ir/conv.h"

/* Narrower tiles would spend more on calling the map than on a pass of its own. */
#define FEWEST_COLUMNS 16

struct np_epilogue {
    const np_map *map;
    int stream; /* that reads the result */
    int64_t element_size;
    int64_t strides[NP_MAX_LOOPS]; /* of each loop in the result */
};

bool np_takes_epilogue(const np_stage *stage)
{
    if (stage->kind != NP_CONV && stage->kind != NP_INTEGER_CONV) {
        return stage->kind == NP_MATMUL || stage->kind == NP_INTEGER_MATMUL ||
               stage->kind == NP_POOL;
    }
    const np_conv_details *details = stage->details;
    int last = stage->result.rank - 1;
    int64_t outputs = stage->result.shape[last];
    return details->groups == 1 || outputs / details->groups >= FEWEST_COLUMNS ||
           np_conv_is_depthwise(details, stage->operands[0].shape[last], outputs);
}

const np_epilogue *np_epilogue_create(np_sink *sink, const np_stage *stage, np_step *step)
{
    if (!stage->epilogue) {
        return NULL;
    }
    const np_loop_nest *nest = stage->epilogue->nest;
    np_epilogue *e = NP_NEW(sink->keep, np_epilogue, 1);
    e->map = np_map_create(sink, nest, (np_map_hints){0}, step);
    e->element_size = (int64_t)neap_type_size(stage->result.type);
    for (int i = 0; i < nest->program.stream_count; i++) {
        np_buffer *buffer = nest->walks[i].buffer;
        bool writes = nest->program.streams[i].role == NP_STREAM_WRITE;
        if (buffer == stage->result.buffer && !writes) {
            e->stream = i;
        } else if (buffer) {
            np_sink_use(sink, buffer, writes, 0);
        }
    }
    for (int loop = 0; loop < nest->depth; loop++) {
        e->strides[loop] = nest->extents[loop] > 1 ? nest->walks[e->stream].strides[loop] : 0;
    }
    np_step_reserve(step, (int64_t)e->map->code->scratch_bytes);
    return e;
}

/* Runs as many of the tile's first rows as one of the map's loops walks, and returns how many. */
static int64_t run_rows(const np_epilogue *e, const np_task *task, const np_tile *tile)
{
    const np_map *map = e->map;
    np_map_call call;
    call.rows = 1;
    for (int i = 0; i < map->stream_count; i++) {
        call.streams[i] = (np_stream_cursor){.at.position = np_map_base(&map->streams[i], task)};
    }
    for (int loop = 0; loop < map->depth; loop++) {
        int64_t stride = e->strides[loop], extent = map->extents[loop];
        if (stride == 0 || (tile->offset < stride && tile->rows == 1)) {
            continue;
        }
        int64_t at = tile->offset / stride % extent, move = 0;
        if (tile->rows > 1 && tile->row_step < stride * extent && tile->row_step % stride == 0) {
            move = tile->row_step / stride;
            call.rows = np_least(tile->rows, (extent - 1 - at) / move + 1);
        }
        for (int i = 0; i < map->stream_count; i++) {
            call.streams[i].at.position += at * map->streams[i].strides[loop];
            call.streams[i].row_step += move * map->streams[i].strides[loop];
        }
    }
    call.streams[e->stream] =
        (np_stream_cursor){.at.address = tile->address, .row_step = tile->pitch};
    call.columns = tile->columns;
    call.scratch = task->scratch;
    call.fault = task->fault;
    int64_t rows = call.rows;
    map->code->run(map->code, &call);
    return rows;
}

void np_epilogue_run(const np_epilogue *e, const np_task *task, np_tile tile)
{
    int64_t line = e->map->extents[e->map->depth - 1];
    if (tile.row_step == tile.columns && tile.columns < line &&
        tile.pitch == tile.columns * e->element_size) {
        tile.columns *= tile.rows;
        tile.rows = 1;
    }
    while (tile.columns > 0) {
        np_tile part = tile;
        part.columns = np_least(tile.columns, line - tile.offset % line);
        while (part.rows > 0) {
            int64_t done = run_rows(e, task, &part);
            part.rows -= done;
            part.offset += done * part.row_step;
            part.address += part.rows > 0 ? done * part.pitch : 0;
        }
        tile.columns -= part.columns;
        tile.offset += part.columns;
        tile.address += part.columns * e->element_size;
    }
}
