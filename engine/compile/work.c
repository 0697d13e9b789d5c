/* The bytes that a group of stages moves, and the arithmetic that it does. */
#include "compile/survey.h"

#include "ir/audio.h"
#include "ir/conv.h"
#include "ir/fft.h"
#include "ir/pool.h"
#include "ir/recurrent.h"
#include "ir/resample.h"
#include "ir/stencil.h"

/* Where the count depends on the data or the instruction set, these are typical. */
enum { PER_MATHS_FUNCTION = 20, PER_FILTERED_SAMPLE = 10, PER_DELAYED_SAMPLE = 4 };

static double count_of(const np_access *access)
{
    return (double)np_access_count(access);
}

static double last_size(const np_access *access)
{
    return (double)access->shape[access->rank - 1];
}

static double map_operations(const np_loop_nest *nest)
{
    int count = 0;
    for (int i = 0; i < nest->program.instruction_count; i++) {
        const np_instruction *instruction = &nest->program.instructions[i];
        nk_opcode opcode = instruction->opcode;
        if (instruction->varies && opcode >= NK_ADD) {
            count += np_is_maths_function(opcode) ? PER_MATHS_FUNCTION : 1 + (opcode == NK_FMA);
        }
    }
    return count * (double)np_nest_iterations(nest);
}

static double conv_operations(const np_stage *stage)
{
    const np_conv_details *details = stage->details;
    const np_access *weights = &stage->operands[1];
    const np_access *side = details->transposed ? &stage->operands[0] : &stage->result;
    return 2 * count_of(side) * count_of(weights) / (double)np_most(weights->shape[0], 1);
}

static double stencil_operations(const np_stage *stage)
{
    const np_stencil_details *s = stage->details;
    return count_of(&stage->result) * np_stencil_taps(s) * (s->kind <= NP_STENCIL_DENSE ? 2 : 1);
}

static double fft_operations(const np_stage *stage)
{
    int64_t length = ((const np_fft_details *)stage->details)->length;
    int passes = 63 - __builtin_clzll((uint64_t)length);
    return 5.0 * (double)(length * passes * stage->result.shape[0] * stage->result.shape[2]);
}

static double resample_operations(const np_stage *stage)
{
    static const double taps[] = {[NP_RESAMPLE_BOX] = 1,
                                  [NP_RESAMPLE_LINEAR] = 2,
                                  [NP_RESAMPLE_CUBIC] = 4,
                                  [NP_RESAMPLE_LANCZOS] = 6};
    const np_resample_details *details = stage->details;
    const int64_t *from = stage->operands[0].shape, *to = stage->result.shape;
    double rows = (double)(details->rows.antialias ? np_most(from[1], to[1]) : to[1]);
    double columns = (double)(details->columns.antialias ? np_most(from[2], to[2]) : to[2]);
    return 2.0 * (double)(to[0] * to[3]) *
           (taps[details->rows.filter] * rows * (double)from[2] +
            taps[details->columns.filter] * columns * (double)to[1]);
}

static double blocks_operations(const np_stage *stage)
{
    const np_blocks_details *details = stage->details;
    const np_plan_survey *inner = details->plan->survey;
    double count = 0;
    for (size_t i = 0; i < inner->steps.count; i++) {
        count += inner->steps.items[i].work.operations;
    }
    return count * (double)stage->result.shape[0] / (double)details->hop;
}

static double operations_of(const np_stage *stage)
{
    const np_access *operands = stage->operands;
    switch (stage->kind) {
    case NP_MAP:
        return map_operations(stage->nest);
    case NP_REDUCE:
    case NP_SCAN:
    case NP_TOP_K:
    case NP_CHECK:
        return count_of(operands);
    case NP_STENCIL:
        return stencil_operations(stage);
    case NP_POOL:
        return count_of(&stage->result) *
               np_window_taps(&((const np_pool_details *)stage->details)->window);
    case NP_MATMUL:
    case NP_INTEGER_MATMUL:
        return 2 * count_of(&stage->result) * last_size(operands);
    case NP_CONV:
    case NP_INTEGER_CONV:
        return conv_operations(stage);
    case NP_RECURRENT:
        return 2.0 * (double)(operands->shape[0] * operands->shape[1]) *
               count_of(&operands[NP_RECURRENT_WEIGHTS]);
    case NP_FFT:
        return fft_operations(stage);
    case NP_RESAMPLE:
        return resample_operations(stage);
    case NP_FIR:
    case NP_POLYPHASE:
        return 2 * count_of(&stage->result) * last_size(&operands[1]);
    case NP_FILTER:
        return PER_FILTERED_SAMPLE * count_of(operands);
    case NP_DELAY:
        return PER_DELAYED_SAMPLE * count_of(operands);
    case NP_BLOCKS:
        return blocks_operations(stage);
    default:
        return 0;
    }
}

static double saved_by_winograd(const np_stage *stage)
{
    double side = stage->kind == NP_CONV
                      ? (double)((const np_conv_details *)stage->details)->winograd_side
                      : 0;
    return side == 0 ? 0
                     : conv_operations(stage) * (1 - (side + 2) * (side + 2) / (9 * side * side));
}

typedef struct touch {
    const np_buffer *buffer;
    double bytes;
} touch;

typedef struct traffic {
    np_region *region;
    NP_LIST(touch) touches;
} traffic;

static void add_touch(traffic *t, const np_buffer *buffer, double bytes)
{
    for (size_t i = 0; i < t->touches.count; i++) {
        if (t->touches.items[i].buffer == buffer) {
            t->touches.items[i].bytes += bytes;
            return;
        }
    }
    NP_PUSH(t->region, &t->touches, (touch){buffer, bytes});
}

static void touch_streams(traffic *t, const np_loop_nest *nest)
{
    for (int i = 0; i < nest->program.stream_count; i++) {
        const np_stream *stream = &nest->program.streams[i];
        double count = stream->channels;
        for (int loop = 0; loop < nest->depth; loop++) {
            bool moves = nest->walks[i].strides[loop] != 0 || stream->role == NP_STREAM_TABLE;
            count *= moves ? (double)nest->extents[loop] : 1;
        }
        if (nest->walks[i].buffer) {
            add_touch(t, nest->walks[i].buffer, count * nk_storage_size(stream->storage));
        }
    }
}

static void touch_access(traffic *t, const np_access *access, double count)
{
    add_touch(t, access->buffer, count * (double)neap_type_size(access->type));
}

static void touch_stage(traffic *t, const np_stage *stage)
{
    if (stage->kind == NP_MAP) {
        touch_streams(t, stage->nest);
    }
    if (stage->kind == NP_MAP || stage->kind == NP_WAIT) {
        return;
    }
    for (int i = 0; i < stage->operand_count; i++) {
        /* A delay reads no more of its line than one block. */
        touch_access(t, &stage->operands[i],
                     count_of(&stage->operands[stage->kind == NP_DELAY ? 0 : i]));
    }
    touch_access(t, &stage->result, count_of(&stage->result));
}

static bool stays_inside(const np_group *group, const np_buffer *buffer)
{
    for (int i = 0; i < group->inner_count; i++) {
        if (group->inner[i] == buffer) {
            return true;
        }
    }
    return false;
}

np_work_done np_group_work(const np_group *group, np_region *scratch)
{
    const np_primitive kind = group->stages[0]->kind;
    np_work_done work = {.is_integer = kind == NP_INTEGER_MATMUL || kind == NP_INTEGER_CONV};
    traffic t = {scratch};
    for (int i = 0; i < group->stage_count; i++) {
        work.operations += operations_of(group->stages[i]);
        work.saved += saved_by_winograd(group->stages[i]);
        touch_stage(&t, group->stages[i]);
    }
    for (const touch *at = t.touches.items; at != t.touches.items + t.touches.count; at++) {
        double whole = stays_inside(group, at->buffer) ? 0 : (double)at->buffer->bytes;
        work.bytes += at->bytes < whole ? at->bytes : whole;
    }
    return work;
}
