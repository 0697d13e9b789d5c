/* Turns a scalar program into a schedule. */
#include "backends/cpu/interpreter/schedule.h"

#include "backends/cpu/interpreter/homes.h"
#include "backends/cpu/interpreter/pairs.h"
#include "base/checked.h"
#include "kernels/maths.h"
#include <string.h>

typedef enum form {
    PER_ROW, /* one lane for each row of the tile; a constant serves as it is */
    OPERAND, /* for a map kernel: a whole tile, or uniform */
    TILE,
    FORM_COUNT
} form;

typedef struct scheduler {
    np_sink *sink;
    const np_program *program;
    const nk_kernels *kernels;
    int (*values)[FORM_COUNT]; /* of each instruction; -1 until needed */
    int value_count;
    int loaded[NP_MAX_STREAMS][2]; /* 1 + the value of channel 0, per row and per tile */
    np_action *stores;             /* for each stream */
    NP_LIST(np_action) actions[2]; /* per row and per tile */
} scheduler;

static int add_action(scheduler *s, bool per_tile, np_action action, int results)
{
    action.result = s->value_count;
    s->value_count += results;
    NP_PUSH(s->sink->work, &s->actions[per_tile], action);
    return action.result;
}

static np_action action_on(np_action_kind kind, nk_lane lane, int operand)
{
    return (np_action){.kind = kind,
                       .opcode = NK_BITCAST,
                       .lane = lane,
                       .operand_lane = lane,
                       .stream = -1,
                       .operands = {operand, operand, operand, operand}};
}

static int value_of(scheduler *s, int instruction, form wanted)
{
    int *values = s->values[instruction];
    nk_lane lane = s->program->instructions[instruction].lane;
    if (values[wanted] < 0 && wanted == OPERAND) {
        values[wanted] =
            add_action(s, false, action_on(NP_ACTION_SPREAD, lane, values[PER_ROW]), 1);
    } else if (values[wanted] < 0) {
        np_action copy = action_on(NP_ACTION_MAP, lane, value_of(s, instruction, OPERAND));
        copy.kernel.map = s->kernels->elementwise->find(NK_BITCAST, lane, lane);
        values[wanted] = add_action(s, true, copy, 1);
    }
    return values[wanted];
}

static np_action transfer_action(const scheduler *s, const np_instruction *instruction,
                                 np_action_kind kind)
{
    const np_stream *stream = &s->program->streams[instruction->stream];
    const nk_tile_memory *memory = s->kernels->elementwise->memory;
    np_action action = action_on(kind, instruction->lane, 0);
    action.stream = instruction->stream;
    action.immediate = nk_storage_size(stream->storage);
    action.direct = stream->column_stride == 1 && action.immediate == nk_lane_size(action.lane);
    action.kernel.transfer =
        (kind == NP_ACTION_LOAD ? memory->load : memory->store)[stream->storage];
    return action;
}

static int add_load(scheduler *s, const np_instruction *instruction)
{
    int *loaded = &s->loaded[instruction->stream][instruction->varies];
    if (*loaded == 0) {
        np_action action = transfer_action(s, instruction, NP_ACTION_LOAD);
        action.direct = action.direct && instruction->varies;
        *loaded = 1 + add_action(s, instruction->varies, action,
                                 s->program->streams[action.stream].channels);
    }
    return *loaded - 1 + (int)instruction->immediate;
}

/* A stream is stored once all of its channels are known. `result` counts them until then. */
static void add_store(scheduler *s, const np_instruction *instruction)
{
    np_action *store = &s->stores[instruction->stream];
    int value = value_of(s, instruction->operands[0], TILE);
    if (store->result == 0) {
        *store = transfer_action(s, instruction, NP_ACTION_STORE);
        for (int c = 0; c < NP_MAX_CHANNELS; c++) {
            store->operands[c] = value;
        }
    }
    store->operands[instruction->immediate] = value;
    if (++store->result == s->program->streams[instruction->stream].channels) {
        add_action(s, true, *store, 0);
    }
}

static void choose_kernel(const scheduler *s, const np_instruction *instruction, np_action *action)
{
    const nk_elementwise *elementwise = s->kernels->elementwise;
    nk_opcode opcode = instruction->opcode;
    if (opcode == NK_INDEX) {
        action->kind = NP_ACTION_COUNT;
        action->stream = instruction->stream;
    } else if (opcode == NK_GATHER) {
        action->kind = NP_ACTION_GATHER;
        action->stream = instruction->stream;
        action->kernel.gather =
            elementwise->memory->gather[s->program->streams[action->stream].storage];
    } else if (opcode == NK_CHECK_INDEX) {
        action->kind = NP_ACTION_CHECK;
    } else {
        action->kernel.map = elementwise->find(opcode, action->lane, action->operand_lane);
    }
    if (action->kind != NP_ACTION_MAP || action->kernel.map) {
        return;
    }
    if (action->lane == NK_LANE_F32) {
        action->kind = NP_ACTION_MATHS_F32;
        action->kernel.f32 = s->kernels->maths->f32[opcode];
    } else {
        action->kind = NP_ACTION_MATHS_F64;
        action->kernel.f64 = s->kernels->maths->f64[opcode];
    }
}

static int add_computation(scheduler *s, const np_instruction *instruction)
{
    int operands = nk_opcode_operands(instruction->opcode);
    np_action action = action_on(NP_ACTION_MAP, instruction->lane, 0);
    action.immediate = instruction->immediate;
    action.opcode = instruction->opcode;
    action.origin = instruction->origin;
    if (operands > 0) {
        action.operand_lane = s->program->instructions[instruction->operands[operands - 1]].lane;
    }
    choose_kernel(s, instruction, &action);
    form wanted = !instruction->varies ? PER_ROW : action.kind == NP_ACTION_MAP ? OPERAND : TILE;
    for (int k = 0; k < NP_MAX_CHANNELS && operands > 0; k++) {
        action.operands[k] = value_of(s, instruction->operands[k < operands ? k : 0], wanted);
    }
    return add_action(s, instruction->varies, action, 1);
}

static void add_instruction(scheduler *s, int index)
{
    const np_instruction *instruction = &s->program->instructions[index];
    int *values = s->values[index];
    if (instruction->opcode == NK_STORE) {
        add_store(s, instruction);
    } else if (instruction->opcode == NK_BITCAST) {
        memcpy(values, s->values[instruction->operands[0]], sizeof *s->values);
    } else if (instruction->opcode != NK_CONSTANT) {
        int value = instruction->opcode == NK_LOAD ? add_load(s, instruction)
                                                   : add_computation(s, instruction);
        values[PER_ROW] = value;
        values[OPERAND] = values[TILE] = instruction->varies ? value : -1;
    }
}

static void add_constants(scheduler *s, np_schedule *schedule)
{
    const np_program *program = s->program;
    size_t count = 0;
    for (int i = 0; i < program->instruction_count; i++) {
        count += program->instructions[i].opcode == NK_CONSTANT;
    }
    if (count == 0) {
        return;
    }
    nk_operand *constants = NP_NEW(s->sink->keep, nk_operand, count);
    char *lanes = np_region_bulk(s->sink->keep, count * NK_UNIFORM_BYTES);
    for (int i = 0; i < program->instruction_count; i++) {
        const np_instruction *constant = &program->instructions[i];
        if (constant->opcode == NK_CONSTANT) {
            uint64_t bits = (uint64_t)constant->immediate;
            bits = nk_lane_size(constant->lane) == 8 ? bits : bits << 32 | (uint32_t)bits;
            schedule->kernels->positions->repeat[NK_LANE_I64](lanes, &bits, 1,
                                                              NK_UNIFORM_BYTES / 8);
            s->values[i][PER_ROW] = s->values[i][OPERAND] = s->value_count;
            s->values[i][TILE] = -1;
            constants[s->value_count++] = (nk_operand){lanes, 0};
            lanes += NK_UNIFORM_BYTES;
        }
    }
    schedule->constants = constants;
    schedule->constant_count = s->value_count;
}

static const np_tile_stream *keep_streams(np_region *keep, const np_program *program)
{
    np_tile_stream *streams = NP_NEW(keep, np_tile_stream, program->stream_count);
    for (int i = 0; i < program->stream_count; i++) {
        const np_stream *stream = &program->streams[i];
        streams[i] = (np_tile_stream){.stride = stream->column_stride,
                                      .column_bytes = np_column_bytes(stream),
                                      .table_count = stream->table_count,
                                      .channels = stream->channels};
    }
    return streams;
}

static void trace_sources(const scheduler *s, np_schedule *schedule)
{
    uint64_t *sources = NP_NEW(s->sink->work, uint64_t, s->value_count);
    for (int i = 0; i < schedule->row_action_count; i++) {
        np_action *action = &schedule->row_actions[i];
        for (int k = 0; k < np_action_operands(action); k++) {
            action->sources |= sources[action->operands[k]];
        }
        if (action->kind == NP_ACTION_LOAD || action->kind == NP_ACTION_COUNT) {
            action->sources = np_stream_bit(action->stream);
        }
        for (int c = 0; c < np_action_results(schedule, action); c++) {
            sources[action->result + c] = action->sources;
        }
        schedule->row_sources |= action->sources;
    }
}

/* The CPU fetches ahead only while a stream is being read, which is one pass of many. Fetching by
 * hand pays for streams too long to stay in the shared last cache. */
static uint64_t streams_to_fetch(const np_sink *sink, const np_program *program, np_map_hints hints)
{
    uint64_t fetched = 0;
    int64_t bytes = 0;
    for (int i = 0; i < program->stream_count && i < 64; i++) {
        const np_stream *s = &program->streams[i];
        if ((s->role == NP_STREAM_READ || s->role == NP_STREAM_WRITE) &&
            s->column_stride == s->channels) {
            fetched |= np_stream_bit(i);
            bytes += np_column_bytes(s);
        }
    }
    int64_t cached = (int64_t)sink->context->cpu.cache_bytes[2] / 4 / np_most(bytes, 1);
    return hints.columns > cached ? fetched : 0;
}

static np_action *keep_actions(const scheduler *s, bool per_tile, int *count)
{
    *count = (int)s->actions[per_tile].count;
    return *count == 0 ? NULL
                       : np_region_copy(s->sink->keep, s->actions[per_tile].items,
                                        (size_t)*count * sizeof(np_action));
}

void np_interpret(np_sink *sink, const np_program *program, np_map_hints hints, np_map_code *code)
{
    scheduler s = {.sink = sink, .program = program, .kernels = sink->context->kernels};
    s.values = np_region_allocate(sink->work, (size_t)program->instruction_count, sizeof *s.values);
    s.stores = NP_NEW(sink->work, np_action, program->stream_count);
    np_schedule *schedule = NP_NEW(sink->keep, np_schedule, 1);
    schedule->kernels = s.kernels->elementwise;
    schedule->streams = keep_streams(sink->keep, program);
    schedule->stream_count = program->stream_count;
    schedule->fetched = streams_to_fetch(sink, program, hints);
    add_constants(&s, schedule);
    for (int i = 0; i < program->instruction_count; i++) {
        add_instruction(&s, i);
    }
    schedule->row_actions = keep_actions(&s, false, &schedule->row_action_count);
    schedule->tile_actions = keep_actions(&s, true, &schedule->tile_action_count);
    np_pair_actions(sink->work, schedule, s.value_count);
    trace_sources(&s, schedule);
    *code = (np_map_code){.run = np_schedule_run,
                          .state = schedule,
                          .scratch_bytes = np_assign_homes(sink, schedule, s.value_count, hints)};
}
