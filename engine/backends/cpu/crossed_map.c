/* A map that reads transposed operands. It walks tiles, and turns each such operand's tile in
 * scratch first, or straight into the result if it only copies. The channels of a pixel are turned
 * together, and become neighbouring lines. */
#include "backends/cpu/map.h"

#include "backends/cpu/primitives.h"
#include "kernels/fetch.h"
#include "kernels/transpose.h"

#include <stdlib.h>
#include <string.h>

enum { TILE_ROWS = 64, TILE_COLUMNS = 64, TILES_PER_TASK = 16, FEWEST_ROWS = 16 };
enum { LINE = NP_ALIGNMENT, PIXEL_TILE_BYTES = 256 /* of each column */ };

typedef struct turn {
    int stream;       /* the one of its readers that starts lowest */
    int64_t size;     /* of an element; the next three count those */
    int64_t pitch;    /* from column to column */
    int64_t step;     /* from row to row */
    int64_t channels; /* from the lowest reader to the highest */
    size_t scratch;
    nk_transpose_block run;
} turn;

typedef struct crossed_stream {
    const turn *source;    /* or NULL */
    int64_t channel;       /* in that */
    int64_t written_bytes; /* in each column, if it is written without gaps */
} crossed_stream;

typedef struct crossed_step {
    const np_map *map;
    crossed_stream *streams;
    turn *turns;
    int turn_count;
    bool only_copies, fetches;
    int64_t tile_rows, tiles_down, tiles_across, tiles;
} crossed_step;

/* The CPU cannot foresee the many short runs of a tile. This is one of `shares` parts of those. */
static void fetch_runs(const char *tile, int64_t offset, int64_t pitch, int64_t runs, int64_t bytes,
                       int64_t share, int64_t shares)
{
    for (int64_t run = runs * share / shares; run < runs * (share + 1) / shares; run++) {
        nk_fetch_run(NK_SECOND_CACHE, tile, offset + run * pitch, bytes);
    }
}

static void fetch_next_results(const crossed_step *step, const np_map_call *call, int64_t share,
                               int64_t shares)
{
    for (int i = 0; i < step->map->stream_count; i++) {
        const int64_t bytes = step->streams[i].written_bytes * TILE_COLUMNS;
        if (bytes > 0) {
            fetch_runs(call->streams[i].at.address, bytes, call->streams[i].row_step, call->rows,
                       bytes, share, shares);
        }
    }
}

static int64_t lines_above(const turn *t, const np_map_call *call)
{
    return t->step < 0 ? (1 - call->rows) * t->step : 0;
}

/* In strips, between which it fetches the next tile. */
static void run_turn(const crossed_step *step, const turn *t, const np_map_call *call,
                     char *scratch)
{
    const int64_t lines = (call->rows - 1) * llabs(t->step) + t->channels;
    const char *from = call->streams[t->stream].at.address - lines_above(t, call) * t->size;
    char *to = scratch + t->scratch;
    int64_t to_pitch = TILE_COLUMNS;
    if (step->only_copies) {
        to = call->streams[1].at.address + lines_above(t, call) * call->streams[1].row_step;
        to_pitch = call->streams[1].row_step / t->size * t->step;
    }
    const int64_t strip = step->fetches ? LINE / t->size : lines,
                  strips = np_ceil_div(lines, strip);
    for (int64_t i = 0; i < strips; i++) {
        if (step->fetches) {
            fetch_runs(from, TILE_COLUMNS * t->pitch * t->size, t->pitch * t->size, TILE_COLUMNS,
                       lines * t->size, i, strips);
        }
        if (step->fetches && t == step->turns) {
            fetch_next_results(step, call, i, strips);
        }
        t->run(to + i * strip * to_pitch * t->size, to_pitch, from + i * strip * t->size, t->pitch,
               np_least(strip, lines - i * strip), call->columns);
    }
}

static void run_tile(const crossed_step *step, const np_task *task, int64_t tile)
{
    const np_map *map = step->map;
    int last = map->depth - 1;
    int64_t point[NP_MAX_LOOPS];
    point[last] = tile % step->tiles_across * TILE_COLUMNS;
    tile /= step->tiles_across;
    point[last - 1] = tile % step->tiles_down * step->tile_rows;
    tile /= step->tiles_down;
    for (int loop = last - 2; loop >= 0; tile /= map->extents[loop--]) {
        point[loop] = tile % map->extents[loop];
    }
    np_map_call call;
    call.streams[1] = (np_stream_cursor){0}; /* the analyser cannot tell that a copy has one */
    call.rows = np_least(step->tile_rows, map->extents[last - 1] - point[last - 1]);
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
    for (int i = 0; i < step->turn_count; i++) {
        run_turn(step, &step->turns[i], &call, task->scratch);
    }
    if (step->only_copies) {
        return;
    }
    for (int i = 0; i < map->stream_count; i++) {
        const turn *t = step->streams[i].source;
        if (t) {
            const int64_t line = lines_above(t, &call) + step->streams[i].channel;
            call.streams[i].at.address = task->scratch + t->scratch + line * TILE_COLUMNS * t->size;
            call.streams[i].row_step = t->step * TILE_COLUMNS * t->size;
        }
    }
    call.scratch = task->scratch;
    call.fault = task->fault;
    map->code->run(map->code, &call);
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

typedef struct pixel {
    int first; /* the stream that starts lowest */
    int readers;
} pixel;

/* The streams that read the same pixels, of so many channels, as this one. */
static pixel pixel_of(const np_loop_nest *nest, int stream, int64_t channels)
{
    const np_stream *streams = nest->program.streams;
    const np_walk *own = &nest->walks[stream];
    pixel found = {stream};
    for (int i = 0; i < nest->program.stream_count; i++) {
        const np_walk *other = &nest->walks[i];
        if (streams[i].role == NP_STREAM_READ && streams[i].storage == streams[stream].storage &&
            other->buffer == own->buffer && other->offset / channels == own->offset / channels &&
            memcmp(other->strides, own->strides, (size_t)nest->depth * sizeof *own->strides) == 0) {
            found.first = other->offset < nest->walks[found.first].offset ? i : found.first;
            found.readers++;
        }
    }
    return found;
}

/* Its crossing step, or 0 if half of what would be turned is not needed. */
static int64_t turned_step(const np_loop_nest *nest, int stream, int loop)
{
    const int64_t step = np_nest_crossing_step(nest, stream, loop);
    return step && 2 * pixel_of(nest, stream, llabs(step)).readers > llabs(step) ? step : 0;
}

static void add_reader(np_sink *sink, crossed_step *state, const np_loop_nest *nest, int stream,
                       int64_t step)
{
    const np_stream *read = &nest->program.streams[stream];
    const int first = pixel_of(nest, stream, llabs(step)).first,
              size = nk_storage_size(read->storage);
    turn *t = state->turns;
    while (t < state->turns + state->turn_count && t->stream != first) {
        t++;
    }
    if (t == state->turns + state->turn_count) {
        *t = (turn){first, size, read->column_stride, step,
                    .run = sink->context->kernels->transpose->block[__builtin_ctz(size)]};
        state->turn_count++;
    }
    const int64_t channel = nest->walks[stream].offset - nest->walks[first].offset;
    state->streams[stream] = (crossed_stream){t, channel};
    t->channels = np_most(t->channels, channel + 1);
    while (llabs(step) > 1 && state->tile_rows > FEWEST_ROWS &&
           state->tile_rows * llabs(step) * size > PIXEL_TILE_BYTES) {
        state->tile_rows /= 2;
    }
}

/* A loop that some stream crosses: element by element if there is one, or else pixel by pixel. */
static int crossed_loop(const np_loop_nest *nest)
{
    int crossed = np_nest_crossed_loop(nest);
    for (int stream = 0; stream < nest->program.stream_count; stream++) {
        for (int loop = 0; crossed < 0 && loop < nest->depth - 1; loop++) {
            crossed = turned_step(nest, stream, loop) ? loop : -1;
        }
    }
    return crossed;
}

static void add_step(np_sink *sink, crossed_step *state, const np_loop_nest *tiled)
{
    const int rows = tiled->depth - 2;
    np_step step = {.run = run_crossed, .state = state, .kernel = "transposing map"};
    const np_map *map = state->map = np_map_create(sink, tiled, (np_map_hints){0}, &step);
    step.uses_jit = step.uses_jit && !state->only_copies;
    step.could_use_jit = step.could_use_jit && !state->only_copies;
    np_step_reserve(&step, (int64_t)map->code->scratch_bytes);
    int64_t bytes = 0;
    for (turn *t = state->turns; t < state->turns + state->turn_count; t++) {
        const int64_t pixel_bytes = t->size * llabs(t->step);
        t->scratch = np_step_reserve(&step, pixel_bytes * state->tile_rows * TILE_COLUMNS);
        step.cycles += (double)map->iterations;
        bytes += pixel_bytes;
    }
    state->tiles_down = np_ceil_div(tiled->extents[rows], state->tile_rows);
    state->tiles_across = np_ceil_div(tiled->extents[rows + 1], TILE_COLUMNS);
    state->tiles = map->iterations / tiled->extents[rows] / tiled->extents[rows + 1] *
                   state->tiles_down * state->tiles_across;
    state->fetches =
        state->tiles_across > 1 &&
        map->iterations > (int64_t)sink->context->cpu.cache_bytes[1] / np_most(bytes, 1);
    step.task_count = np_ceil_div(state->tiles, TILES_PER_TASK);
    np_sink_add(sink, &step);
}

bool np_try_crossed_map(np_sink *sink, const np_loop_nest *nest)
{
    const int count = nest->program.stream_count, crossed = crossed_loop(nest);
    if (crossed < 0) {
        return false;
    }
    np_loop_nest tiled = *nest;
    np_stream *streams = np_region_copy(sink->work, nest->program.streams, count * sizeof *streams);
    tiled.program.streams = streams;
    tiled.walks = np_region_copy(sink->work, nest->walks, count * sizeof(np_walk));
    swap(tiled.extents, crossed, nest->depth - 2);

    crossed_step *state = NP_NEW(sink->keep, crossed_step, 1);
    state->streams = NP_NEW(sink->keep, crossed_stream, count);
    state->turns = NP_NEW(sink->keep, turn, count);
    state->tile_rows = TILE_ROWS;
    for (int i = 0; i < count; i++) {
        const int64_t step = turned_step(nest, i, crossed);
        const bool writes = streams[i].role == NP_STREAM_WRITE;
        swap(tiled.walks[i].strides, crossed, nest->depth - 2);
        if (step) {
            add_reader(sink, state, nest, i, step);
            streams[i].column_stride = 1;
        } else if (writes && streams[i].column_stride == streams[i].channels) {
            state->streams[i].written_bytes = np_column_bytes(&streams[i]);
        }
        if (nest->walks[i].buffer) {
            np_sink_use(sink, nest->walks[i].buffer, writes, 0);
        }
    }
    /* Loading a bool also turns it into 0 or 1. */
    state->only_copies = nest->program.instruction_count == 2 && llabs(state->turns->step) == 1 &&
                         streams[1].column_stride == 1 &&
                         streams[0].storage == streams[1].storage && streams[0].storage != NK_BOOL;
    add_step(sink, state, &tiled);
    return true;
}
