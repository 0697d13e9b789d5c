#include "backends/cpu/map.h"

#include "backends/cpu/primitives.h"
#include "runtime/tag.h"

#include <string.h>

np_map *np_map_create(np_sink *sink, const np_loop_nest *nest, np_map_hints hints, np_step *step)
{
    const np_program *program = &nest->program;
    np_map *map = NP_NEW(sink->keep, np_map, 1);
    map->depth = nest->depth;
    map->stream_count = program->stream_count;
    map->iterations = np_nest_iterations(nest);
    memcpy(map->extents, nest->extents, sizeof map->extents);
    map->streams = NP_NEW(sink->keep, np_map_stream, program->stream_count);
    for (int i = 0; i < program->stream_count; i++) {
        const np_walk *walk = &nest->walks[i];
        int64_t size = walk->buffer ? nk_storage_size(program->streams[i].storage) : 1;
        map->streams[i] =
            (np_map_stream){walk->buffer ? walk->buffer->slot : -1, walk->offset * size};
        for (int loop = 0; loop < nest->depth; loop++) {
            map->streams[i].strides[loop] = walk->strides[loop] * size;
        }
    }
    map->code = np_map_choose_code(sink, nest, hints, step);
    return map;
}

void np_map_run(const np_map *map, const int64_t *bases, int64_t first, int64_t end, char *scratch,
                np_fault *fault)
{
    int last = map->depth - 1;
    int64_t columns = map->extents[last];
    np_map_call call;

    /* A small step is one block, and would feel the divisions below. */
    if (last == 1 && first == 0 && end == map->iterations && end > 0) {
        for (int i = 0; i < map->stream_count; i++) {
            call.streams[i].at.position = bases[i];
            call.streams[i].row_step = map->streams[i].strides[0];
        }
        call.rows = map->extents[0];
        call.columns = columns;
        call.scratch = scratch;
        call.fault = fault;
        map->code->run(map->code, &call);
        return;
    }
    while (first < end) {
        int64_t point[NP_MAX_LOOPS] = {0};
        int64_t rest = first;
        for (int loop = last; loop >= 0; loop--) {
            int64_t laps = rest < map->extents[loop] ? 0 : rest / map->extents[loop];
            point[loop] = rest - laps * map->extents[loop];
            rest = laps;
        }
        for (int i = 0; i < map->stream_count; i++) {
            const int64_t *strides = map->streams[i].strides;
            int64_t position = bases[i];
            for (int loop = 0; first > 0 && loop <= last; loop++) {
                position += point[loop] * strides[loop];
            }
            call.streams[i] =
                (np_stream_cursor){.at.position = position, .row_step = strides[last - 1]};
        }
        call.columns = np_least(columns - point[last], end - first);
        call.rows = call.columns < columns ? 1 : map->extents[last - 1] - point[last - 1];
        if (call.rows * call.columns > end - first) {
            call.rows = (end - first) / columns;
        }
        first += call.rows * call.columns;
        call.scratch = scratch;
        call.fault = fault;

        map->code->run(map->code, &call);
    }
}

typedef struct map_step {
    const np_map *map;
    int64_t per_task;
} map_step;

static void run_map(const void *state, const np_task *task)
{
    const map_step *step = state;
    const np_map *map = step->map;
    int64_t bases[NP_MAX_STREAMS];
    for (int i = 0; i < map->stream_count; i++) {
        bases[i] = np_map_base(&map->streams[i], task);
    }
    int64_t first = task->index * step->per_task;
    np_map_run(map, bases, first, np_least(first + step->per_task, map->iterations), task->scratch,
               task->fault);
}

void np_compile_map(np_sink *sink, const np_loop_nest *nest)
{
    enum { TASK_ALIGNMENT = 256 };
    map_step *state = NP_NEW(sink->keep, map_step, 1);
    np_step step = {.run = run_map, .state = state, .kernel = "map"};
    const np_map *map = state->map = np_map_create(sink, nest, (np_map_hints){0}, &step);
    int64_t columns = nest->extents[nest->depth - 1];
    int64_t wanted = np_items_per_task(step.cycles / (double)map->iterations);
    state->per_task = np_round_up(wanted, columns <= wanted ? columns : TASK_ALIGNMENT);
    step.task_count = np_ceil_div(map->iterations, state->per_task);
    step.scratch_bytes = map->code->scratch_bytes;
    for (int i = 0; i < map->stream_count; i++) {
        if (nest->walks[i].buffer) {
            np_sink_use(sink, nest->walks[i].buffer,
                        nest->program.streams[i].role == NP_STREAM_WRITE, np_nest_tag(nest, i));
        }
    }
    np_sink_add(sink, &step);
}
