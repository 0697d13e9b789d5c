/* Turns a range's stages into steps for one size. */
#include "compile/range.h"

#include "compile/late_folding.h"

typedef struct np_known_size {
    uint64_t resize;
    int64_t number;
} np_known_size;

static void fill_in(np_plan_range *range, int64_t *words, int count)
{
    for (int64_t *word = words; word < words + count; word++) {
        if (!np_is_expression(&range->dims, *word)) {
            continue;
        }
        np_known_size *known = &range->known[*word - NP_FIRST_EXPRESSION];
        if (known->resize != range->resizes) {
            *known = (np_known_size){range->resizes,
                                     np_dim_value(&range->dims, (np_dim){*word}, range->sizes)};
        }
        *word = known->number;
    }
}

static void size_access(np_plan_range *range, np_access *access)
{
    fill_in(range, access->shape, access->rank);
    fill_in(range, access->strides, access->rank);
    fill_in(range, &access->offset, 1);
}

static void size_program(np_plan_range *range, np_program *program)
{
    np_region *work = range->sink.work;
    np_stream *streams =
        np_region_copy(work, program->streams, program->stream_count * sizeof *streams);
    np_instruction *instructions = np_region_copy(
        work, program->instructions, program->instruction_count * sizeof *instructions);
    for (int i = 0; i < program->stream_count; i++) {
        fill_in(range, &streams[i].column_stride, 1);
        fill_in(range, &streams[i].table_count, 1);
    }
    for (int i = 0; i < program->instruction_count; i++) {
        fill_in(range, &instructions[i].immediate, instructions[i].opcode == NK_CHECK_INDEX);
    }
    program->streams = streams;
    program->instructions = instructions;
}

static np_loop_nest *sized_nest(np_plan_range *range, const np_loop_nest *general)
{
    np_region *work = range->sink.work;
    np_loop_nest *nest = np_region_copy(work, general, sizeof *nest);
    int streams = nest->program.stream_count;
    nest->walks = np_region_copy(work, general->walks, streams * sizeof(np_walk));
    fill_in(range, nest->extents, nest->depth);
    for (int i = 0; i < streams; i++) {
        fill_in(range, &nest->walks[i].offset, 1);
        fill_in(range, nest->walks[i].strides, nest->depth);
    }
    if (nest->range->changes_program) {
        size_program(range, &nest->program);
    }
    return nest;
}

/* Grouping changes the stages, so it gets copies. NULL if the stage has nothing to do. */
static np_stage *sized_stage(np_plan_range *range, const np_stage *general)
{
    np_region *work = range->sink.work;
    np_stage *stage = np_region_copy(work, general, sizeof *stage);
    if (stage->nest) {
        stage->nest = sized_nest(range, general->nest);
        return np_nest_iterations(stage->nest) > 0 ? stage : NULL;
    }
    stage->operands =
        np_region_copy(work, general->operands, stage->operand_count * sizeof(np_access));
    for (int i = 0; i < stage->operand_count; i++) {
        size_access(range, &stage->operands[i]);
    }
    size_access(range, &stage->result);
    int64_t *details = np_region_copy(work, general->details, stage->details_size);
    fill_in(range, details, (int)(stage->details_size / sizeof *details));
    stage->details = details;
    return np_access_count(&stage->result) > 0 ? stage : NULL;
}

void np_range_fill_places(np_plan_range *range)
{
    if (!range->known) {
        range->known = NP_NEW(range->sink.lasting, np_known_size, range->dims.polynomials.count);
    }
    range->resizes++;
    for (size_t i = 0; i < range->places.count; i++) {
        np_sized_place sized = range->places.items[i];
        fill_in(range, &sized.size.code, 1);
        np_element_set_int(sized.place, sized.type, sized.size.code);
    }
}

static void size_buffers(np_plan_range *range)
{
    for (size_t slot = 0; slot < range->buffer_count; slot++) {
        np_buffer *buffer = range->sink.buffers.items[slot];
        *buffer = range->buffers[slot];
        fill_in(range, &buffer->bytes, 1);
    }
}

static void settle_constants(np_plan_range *range, const np_sink *sink)
{
    if (range->planner) {
        np_share_folded_constants(range->planner, sink);
    }
    for (size_t i = 0; i < sink->uses.count; i++) {
        const np_buffer *buffer = sink->uses.items[i].buffer;
        if (buffer->kind == NP_BUFFER_CONSTANT) {
            np_sink_need_data(sink, buffer);
            range->buffers[buffer->slot].data = buffer->data;
        }
    }
}

void np_range_schedule(np_plan *plan, np_plan_range *range)
{
    np_sink *const general = &range->sink;
    size_buffers(range);
    np_stage_list stages = {NP_NEW(general->work, np_stage *, range->stages.count)};
    for (size_t i = 0; i < range->stages.count; i++) {
        np_stage *stage = stages.items[stages.count] = sized_stage(range, range->stages.items[i]);
        stages.count += stage != NULL;
    }
    /* Room for the lists to grow in, which is seldom outgrown. */
    np_sink sink = *general;
    sink.buffers.capacity = range->buffer_count;
    sink.steps.items = np_region_bulk(sink.work, (stages.count + 1) * sizeof(np_step));
    sink.steps.capacity = stages.count + 1;
    sink.uses.items = np_region_bulk(sink.work, 2 * range->buffer_count * sizeof(np_use));
    sink.uses.capacity = 2 * range->buffer_count;
    np_compile_groups(stages, range->fusion, &sink);
    settle_constants(range, &sink);
    general->compiled = sink.compiled;
    general->backend_state = sink.backend_state;
    np_plan_keep_steps(plan, &sink, !range->jit_refused);
    np_plan_memory(plan, &sink, NULL, true);
    general->compiled = sink.compiled;
}
