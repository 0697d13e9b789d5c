#include "support/map_case.h"

#include <string.h>

int case_stream(map_case *c, np_stream_role role, nk_storage storage, int64_t stride, int channels)
{
    assert_true(c->stream_count < NP_MAX_STREAMS);
    c->streams[c->stream_count] = (np_stream){role, storage, stride, channels, 1};
    c->row_strides[c->stream_count] = c->columns * stride;
    return c->stream_count++;
}

int case_add(map_case *c, np_instruction instruction)
{
    nk_opcode opcode = instruction.opcode;
    if (opcode == NK_LOAD || opcode == NK_INDEX || opcode == NK_STORE) {
        instruction.varies = c->streams[instruction.stream].column_stride != 0;
    }
    for (int k = 0; k < nk_opcode_operands(opcode); k++) {
        instruction.varies |= c->instructions[instruction.operands[k]].varies;
    }
    assert_true(c->instruction_count < MAP_CASE_INSTRUCTIONS);
    c->instructions[c->instruction_count] = instruction;
    return c->instruction_count++;
}

int case_load(map_case *c, int stream, int channel)
{
    nk_lane lane = nk_storage_lane(c->streams[stream].storage);
    return case_add(c, (np_instruction){NK_LOAD, lane, .stream = stream, .immediate = channel});
}

int case_constant(map_case *c, nk_lane lane, double value)
{
    np_instruction constant = {NK_CONSTANT, lane};
    float single = (float)value;
    if (lane == NK_LANE_F32) {
        memcpy(&constant.immediate, &single, sizeof single);
    } else if (lane == NK_LANE_F64) {
        memcpy(&constant.immediate, &value, sizeof value);
    } else {
        constant.immediate = (int64_t)value;
    }
    return case_add(c, constant);
}

int case_apply(map_case *c, nk_opcode opcode, nk_lane lane, int a, int b, int third)
{
    return case_add(c, (np_instruction){opcode, lane, {a, b, third}});
}

void case_store(map_case *c, int stream, int channel, int value)
{
    nk_lane lane = c->instructions[value].lane;
    case_add(c, (np_instruction){NK_STORE, lane, {value}, stream, channel});
}

void crowded_case(map_case *c, int64_t rows, int64_t columns)
{
    *c = (map_case){.rows = rows, .columns = columns};
    int values[NP_MAX_STREAMS - 1];
    int count = sizeof values / sizeof *values;
    for (int i = 0; i < count; i++) {
        int x = case_load(c, case_stream(c, NP_STREAM_READ, NK_I32, i % 4 != 0, 1), 0);
        c->row_strides[i] = i < 70 && i % 8 == 0 ? 0 : columns;
        values[i] = case_apply(c, NK_MUL, NK_LANE_I32, x, case_constant(c, NK_LANE_I32, i + 2), 0);
    }
    int sum = case_apply(c, NK_POW, NK_LANE_I32, values[1], values[2], 0);
    for (int i = 0; i < 2 * count; i++) {
        sum = case_apply(c, i < count ? NK_SUB : NK_XOR, NK_LANE_I32, values[i % count], sum, 0);
    }
    case_store(c, case_stream(c, NP_STREAM_WRITE, NK_I32, 1, 1), 0, sum);
}

np_program case_program(const map_case *c)
{
    return (np_program){c->instructions, c->instruction_count, c->streams, c->stream_count};
}

bool open_sink(test_sink *t, nk_isa isa)
{
    *t = (test_sink){0};
    neap_context_options options = {
        .size = sizeof options, .threads = 1, .isa = nk_isa_name(isa), .ignore_environment = true};
    if (neap_context_create(&options, &t->context, NULL) != NEAP_OK) {
        return false;
    }
    t->keep = t->work = (np_region){.heap = t->context->heap, .trap = &t->trap};
    t->sink = (np_sink){.context = t->context,
                        .trap = &t->trap,
                        .keep = &t->keep,
                        .work = &t->work,
                        .threads = 1,
                        .jit = true};
    return true;
}

void clear_sink(test_sink *t)
{
    np_region_free(&t->keep);
    np_region_free(&t->work);
    t->sink.backend_state = NULL;
}

void close_sink(test_sink *t)
{
    clear_sink(t);
    neap_context_release(t->context);
}
