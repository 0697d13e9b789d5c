/* A map that reads transposed operands. It walks tiles, and turns each such operand's tile in
 * scratch first, or straight into the result if it only copies. */
#include "backends/cpu/map.h"

#include "backends/cpu/primitives.h"
#include "kernels/transpose.h"

enum { TILE_ROWS = 64, TILE_COLUMNS = 64, TILES_PER_TASK = 16 };

typedef struct turned_stream {
    int stream;
    int64_t size;
    int64_t pitch; /* its column stride, in elements */
    size_t scratch;
    nk_transpose_block turn;
} turned_stream;

typedef struct crossed_step {
    const np_map *map;
    turned_stream *turned;
    int turned_count;
    bool only_copies;
    int64_t tiles_down, tiles_across, tiles;
} crossed_step;

static void run_tile(const crossed_step *step, const np_task *task, int64_t tile)
{
    const np_map *map = step->map;
    int last = map->depth - 1;
    int64_t point[NP_MAX_LOOPS];
    point[last] = tile % step->tiles_across * TILE_COLUMNS;
    tile /= step->tiles_across;
    point[last - 1] = tile % step->tiles_down * TILE_ROWS;
    tile /= step->tiles_down;
    for (int loop = last - 2; loop >= 0; tile /= map->extents[loop--]) {
        point[loop] = tile % map->extents[loop];
    }
    np_map_call call;
    call.rows = np_least(TILE_ROWS, map->extents[last - 1] - point[last - 1]);
    call.columns = np_least(TILE_COLUMNS, map->extents[last] - point[last]);
    for (int i = 0; i < map->stream_count; i++) {
        const np_map_stream *stream = &map->streams[i];
        int64_t position = np_map_base(stream, task);
        for (int loop = 0; loop <= last; loop++) {
            position += point[loop] * stream->strides[loop];
        }
        call.streams[i] =
            (np_stream_cursor){.at.position = position, .row_step = stream->strides[last - 1]};
    }
    for (const turned_stream *t = step->turned; t < step->turned + step->turned_count; t++) {
        np_stream_cursor to = {.at.address = task->scratch + t->scratch,
                               .row_step = TILE_COLUMNS * t->size};
        to = step->only_copies ? call.streams[1] : to;
        t->turn(to.at.address, to.row_step / t->size, call.streams[t->stream].at.address, t->pitch,
                call.rows, call.columns);
        call.streams[t->stream] = to;
    }
    if (!step->only_copies) {
        call.scratch = task->scratch;
        call.fault = task->fault;

        map->code->run(map->code, &call);
    }
}

static void run_crossed(const void *state, const np_task *task)
{
    const crossed_step *step = state;
    int64_t first = task->index * TILES_PER_TASK;
    for (int64_t tile = first; tile < np_least(first + TILES_PER_TASK, step->tiles); tile++) {
        run_tile(step, task, tile);
    }
}

static void swap(int64_t *values, int a, int b)
{
    int64_t held = values[a];
    values[a] = values[b];
    values[b] = held;
}

void np_compile_crossed_map(np_sink *sink, const np_loop_nest *nest)
{
    int count = nest->program.stream_count;
    int crossed = np_nest_crossed_loop(nest);
    int rows = nest->depth - 2;
    np_loop_nest tiled = *nest;
    np_stream *streams = np_region_copy(sink->work, nest->program.streams, count * sizeof *streams);
    tiled.program.streams = streams;
    tiled.walks = np_region_copy(sink->work, nest->walks, count * sizeof(np_walk));
    swap(tiled.extents, crossed, rows);

    crossed_step *state = NP_NEW(sink->keep, crossed_step, 1);
    state->turned = NP_NEW(sink->keep, turned_stream, count);
    for (int i = 0; i < count; i++) {
        swap(tiled.walks[i].strides, crossed, rows);
        if (np_nest_crosses(nest, i, crossed)) {
            int size = nk_storage_size(streams[i].storage);
            state->turned[state->turned_count++] =
                (turned_stream){i, size, streams[i].column_stride, 0,
                                sink->context->kernels->transpose->block[__builtin_ctz(size)]};
            streams[i].column_stride = 1;
        }
        if (nest->walks[i].buffer) {
            np_sink_use(sink, nest->walks[i].buffer, streams[i].role == NP_STREAM_WRITE, 0);
        }
    }
    /* Loading a bool also turns it into 0 or 1. */
    state->only_copies = nest->program.instruction_count == 2 && streams[1].column_stride == 1 &&
                         streams[0].storage == streams[1].storage && streams[0].storage != NK_BOOL;

    np_step step = {.run = run_crossed, .state = state, .kernel = "transposing map"};
    const np_map *map = state->map = np_map_create(sink, &tiled, (np_map_hints){0}, &step);
    step.cycles += (double)map->iterations * state->turned_count;
    step.uses_jit = step.uses_jit && !state->only_copies;
    step.could_use_jit = step.could_use_jit && !state->only_copies;
    np_step_reserve(&step, (int64_t)map->code->scratch_bytes);
    for (int i = 0; i < state->turned_count; i++) {
        state->turned[i].scratch =
            np_step_reserve(&step, state->turned[i].size * TILE_ROWS * TILE_COLUMNS);
    }
    state->tiles_down = np_ceil_div(tiled.extents[rows], TILE_ROWS);
    state->tiles_across = np_ceil_div(tiled.extents[rows + 1], TILE_COLUMNS);
    state->tiles = map->iterations / tiled.extents[rows] / tiled.extents[rows + 1] *
                   state->tiles_down * state->tiles_across;
    step.task_count = np_ceil_div(state->tiles, TILES_PER_TASK);
    np_sink_add(sink, &step);
}
