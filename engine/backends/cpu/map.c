#include "backends/cpu/map.h"

#include "backends/cpu/primitives.h"

#include <string.h>

static bool is_wide(nk_lane lane)
{
    return lane == NK_LANE_F64 || lane == NK_LANE_I64;
}

/* Rough cycles per element. */
static double instruction_cost(const np_program *program, const np_instruction *instruction)
{
    nk_opcode opcode = instruction->opcode;
    bool wide = is_wide(instruction->lane);
    if (opcode >= NK_ATAN2 || opcode == NK_POW) {
        return wide ? 40 : 1.5;
    }
    if (opcode == NK_DIV || opcode == NK_REM || opcode == NK_SQRT || opcode == NK_GATHER) {
        return instruction->lane == NK_LANE_F32 && opcode != NK_REM ? 0.6 : 4;
    }
    if (opcode == NK_LOAD || opcode == NK_STORE) {
        const np_stream *stream = &program->streams[instruction->stream];
        return stream->column_stride == stream->channels ? 0.05 * nk_storage_size(stream->storage)
                                                         : 1.5;
    }
    return wide ? 0.4 : 0.06;
}

static void estimate(const np_loop_nest *nest, np_step *step)
{
    const np_program *program = &nest->program;
    double per_column = 0;
    bool wide = false;
    for (int i = 0; i < program->instruction_count; i++) {
        const np_instruction *instruction = &program->instructions[i];
        if (instruction->varies) {
            per_column += instruction_cost(program, instruction);
            wide = wide || (instruction->lane == NK_LANE_F64 && instruction->opcode >= NK_ATAN2);
        }
    }
    double per_row = 4.0 + program->stream_count;
    step->cycles += (double)np_nest_iterations(nest) *
                    (per_column + per_row / (double)nest->extents[nest->depth - 1]);
    if (wide) {
        step->generic = "f64 maths functions have no SIMD kernel";
    }
}

static void set_words(int64_t *words, int64_t first, int64_t second, int64_t third)
{
    words[0] = first;
    words[1] = second;
    words[2] = third;
}

/* A network repeats its layers, and a long script its lines, so equal programs share their code. */
static const np_map_code *code_for(np_sink *sink, const np_loop_nest *nest, np_map_hints hints,
                                   bool *generates)
{
    enum { WORDS_EACH = 3 };
    const np_program *program = &nest->program;
    int count = 2 + program->stream_count + program->instruction_count;
    int64_t(*key)[WORDS_EACH] = np_region_allocate(sink->work, (size_t)count, sizeof *key);
    int64_t(*next)[WORDS_EACH] = key;
    if (nest->most_iterations) {
        /* The code for the first size of a range serves them all. */
        hints.elements = nest->most_iterations;
        set_words(*next++, 0, 0, *generates);
        set_words(*next++, 0, hints.elements, program->stream_count);
    } else {
        set_words(*next++, (int64_t)hints.prefetched, hints.lookahead, 0);
        set_words(*next++, hints.columns, hints.elements, program->stream_count);
    }
    for (const np_stream *s = program->streams; s < program->streams + program->stream_count; s++) {
        int kind = (int)(s->role | s->storage << 8) | s->channels << 16;
        set_words(*next++, kind, s->column_stride, s->table_count);
    }
    for (const np_instruction *at = program->instructions; next < key + count; at++) {
        int64_t what = (int64_t)(at->opcode | at->lane << 8) | (int64_t)at->stream << 16 |
                       (int64_t)at->operands[0] << 32;
        /* A check reports its own node. */
        int64_t more = at->opcode == NK_CHECK_INDEX
                           ? (int64_t)(intptr_t)at->origin
                           : at->operands[1] | (int64_t)at->operands[2] << 32;
        set_words(*next++, what, more, at->immediate);
    }
    size_t key_bytes = (size_t)count * sizeof *key;
    np_map_code *code = np_table_get(&sink->compiled, key, key_bytes);
    if (code) {
        return code;
    }
    code = NP_NEW(sink->keep, np_map_code, 1);
    np_interpret(sink, program, hints, code);
    if (sink->is_resizing) {
        *generates = false;
        return code;
    }
    *np_table_place(&sink->compiled, sink->work, key, key_bytes) = code;
    if (*generates) {
        np_jit_add(sink, program, hints, code);
    }
    return code;
}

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
    hints.columns = nest->extents[nest->depth - 1];
    hints.elements = map->iterations;
    bool generates = np_jit_supports(sink->context, program) && np_jit_helps(sink->context, hints);
    step->could_use_jit = step->could_use_jit || generates;
    generates = generates && sink->jit;
    map->code = code_for(sink, nest, hints, &generates);
    step->uses_jit = step->uses_jit || generates;
    estimate(nest, step);
    return map;
}

void np_map_run(const np_map *map, const int64_t *bases, int64_t first, int64_t end, char *scratch,
                np_fault *fault)
{
    int last = map->depth - 1;
    int64_t columns = map->extents[last];
    np_map_call call;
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
            call.streams[i] = (np_cursor){.at.position = position, .row_step = strides[last - 1]};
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

/* Streams share a tag with the first written one that walks the same bytes. */
static int tag_of(const np_loop_nest *nest, int stream)
{
    for (int i = 0; i < nest->program.stream_count; i++) {
        if (nest->program.streams[i].role == NP_STREAM_WRITE &&
            np_nest_walks_alike(nest, i, stream)) {
            return i + 1;
        }
    }
    return 0;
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
                        nest->program.streams[i].role == NP_STREAM_WRITE, tag_of(nest, i));
        }
    }
    np_sink_add(sink, &step);
}
