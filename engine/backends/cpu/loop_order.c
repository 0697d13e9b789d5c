#include "backends/cpu/loop_order.h"

#include "base/checked.h"

/* Rough cycles on AVX2. */
enum { LANES = 8, CALL = 80, ROW = 4, STRIDED_LOAD = 6, STRIDED_STORE = 10, STAGED_TAIL = 30 };

/* The estimates are too rough to act on a smaller gain. */
#define WORTHWHILE 1.3

static double arithmetic_cycles(const np_program *program)
{
    double cycles = 0;
    for (int i = 0; i < program->instruction_count; i++) {
        nk_opcode opcode = program->instructions[i].opcode;
        cycles += np_is_maths_function(opcode) || opcode == NK_GATHER ? 12
                  : opcode == NK_CONSTANT                             ? 0
                                                                      : 0.3;
    }
    return cycles;
}

static double cycles_per_iteration(const np_loop_nest *nest, np_loop_order order)
{
    const np_program *program = &nest->program;
    const int64_t columns = nest->extents[order.columns];
    double per_vector = arithmetic_cycles(program), per_row = ROW;
    for (int i = 0; i < program->stream_count; i++) {
        const np_stream *stream = &program->streams[i];
        int64_t stride = nest->walks[i].strides[order.columns];
        bool is_dense =
            stride == stream->channels && (stride == 1 || order.columns == nest->depth - 1);
        per_row += 2;
        if (stream->role == NP_STREAM_COUNTER || stride == 0 || is_dense) {
            per_vector += stream->channels;
        } else {
            per_vector +=
                stream->channels * (stream->role == NP_STREAM_WRITE ? STRIDED_STORE : STRIDED_LOAD);
            per_row += columns % LANES ? stream->channels * STAGED_TAIL : 0;
        }
    }
    per_row += per_vector * (double)np_ceil_div(columns, LANES);
    return (per_row + CALL / (double)nest->extents[order.rows]) / (double)columns;
}

static bool can_be_columns(const np_loop_nest *nest, int loop)
{
    for (int i = 0; i < nest->program.stream_count; i++) {
        if (nest->program.streams[i].role == NP_STREAM_WRITE && nest->walks[i].strides[loop] < 1) {
            return false;
        }
    }
    return nest->program.stream_count * NP_MAX_CHANNELS <= NP_MAX_STREAMS;
}

np_loop_order np_choose_loops(const np_loop_nest *nest, int64_t most_within)
{
    const int last = nest->depth - 1;
    np_loop_order best = {last - 1, last};
    double least = cycles_per_iteration(nest, best) / WORTHWHILE;
    int64_t within = nest->extents[last];
    for (int outer = last - 1; outer >= 0 && within <= most_within;
         within *= nest->extents[outer--]) {
        for (int inner = outer + 1; inner <= last; inner++) {
            const np_loop_order both[] = {{outer, inner}, {inner, outer}};
            for (size_t i = 0; i < NP_COUNT(both); i++) {
                double cycles = cycles_per_iteration(nest, both[i]);
                if (cycles < least &&
                    (both[i].columns == last || can_be_columns(nest, both[i].columns))) {
                    least = cycles;
                    best = both[i];
                }
            }
        }
    }
    return best;
}

static void move_to_end(int64_t *values, int count, np_loop_order order)
{
    const int64_t rows = values[order.rows], columns = values[order.columns];
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (i != order.rows && i != order.columns) {
            values[kept++] = values[i];
        }
    }
    values[kept] = rows;
    values[kept + 1] = columns;
}

/* Along other columns, each channel that is in use is a stream of its own, and other values vary.
 */
static void change_columns(np_region *region, np_loop_nest *nest)
{
    const np_program old = nest->program;
    const size_t most = (size_t)old.stream_count * NP_MAX_CHANNELS;
    np_instruction *instructions = np_region_copy(
        region, old.instructions, (size_t)old.instruction_count * sizeof *instructions);
    np_stream *streams = NP_NEW(region, np_stream, most);
    np_walk *walks = NP_NEW(region, np_walk, most);
    int *numbers = NP_NEW(region, int, most); /* from 1 */
    int count = 0;
    for (np_instruction *at = instructions; at < instructions + old.instruction_count; at++) {
        at->varies = false;
        if (np_has_stream(at->opcode)) {
            int *number = &numbers[at->stream * NP_MAX_CHANNELS + at->immediate];
            if (*number == 0) {
                walks[count] = nest->walks[at->stream];
                walks[count].offset += at->immediate;
                streams[count] = old.streams[at->stream];
                streams[count].channels = 1;
                streams[count].column_stride = walks[count].strides[nest->depth - 1];
                *number = ++count;
            }
            at->stream = *number - 1;
            at->immediate = 0;
            at->varies = streams[at->stream].column_stride != 0;
        }
        for (int k = 0; k < nk_opcode_operands(at->opcode); k++) {
            at->varies = at->varies || instructions[at->operands[k]].varies;
        }
    }
    nest->program = (np_program){instructions, old.instruction_count, streams, count};
    nest->walks = walks;
}

np_loop_nest np_reorder_loops(np_region *region, const np_loop_nest *nest, np_loop_order order)
{
    np_loop_nest moved = *nest;
    moved.walks =
        np_region_copy(region, nest->walks, (size_t)nest->program.stream_count * sizeof(np_walk));
    move_to_end(moved.extents, nest->depth, order);
    for (int i = 0; i < nest->program.stream_count; i++) {
        move_to_end(moved.walks[i].strides, nest->depth, order);
    }
    if (order.columns != nest->depth - 1) {
        change_columns(region, &moved);
    }
    return moved;
}
