/* Giving a plan for a range the sizes of a run. */
#include "compile/range.h"

#include "compile/late_folding.h"

#include <string.h>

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
    if (nest->has_ranged_program) {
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

static void size_buffers(np_plan_range *range)
{
    np_sink *sink = &range->sink;
    if (!range->known) {
        range->known = NP_NEW(sink->lasting, np_known_size, range->dims.polynomials.count);
    }
    range->resizes++;
    for (size_t slot = 0; slot < range->buffer_count; slot++) {
        np_buffer *buffer = sink->buffers.items[slot];
        *buffer = range->buffers[slot];
        fill_in(range, &buffer->bytes, 1);
    }
    for (size_t i = 0; i < range->places.count; i++) {
        np_sized_place sized = range->places.items[i];
        fill_in(range, &sized.size.code, 1);
        np_element_set_int(sized.place, sized.type, sized.size.code);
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
    np_compile_groups(stages, range->backend, range->fusion, &sink);
    settle_constants(range, &sink);
    general->compiled = sink.compiled;
    general->backend_state = sink.backend_state;
    np_plan_keep_steps(plan, &sink, !range->jit_refused);
    np_plan_memory(plan, &sink, NULL, true);
}

static void rewind_region(np_region *region, char *room, size_t bytes)
{
    np_region_free(region);
    region->next = room;
    region->end = room ? room + bytes : NULL;
}

void np_plan_forget_sizes(np_plan *plan)
{
    plan->range->is_sized = false;
    plan->step_count = 0;
    plan->placements.count = 0;
    plan->scratch_offsets = NULL;
}

void np_range_resize(np_plan *plan, np_plan_range *range)
{
    np_plan_forget_sizes(plan);
    rewind_region(&range->keep, range->room, range->keep_bytes);
    rewind_region(&range->work, range->room ? range->room + range->keep_bytes : NULL,
                  range->work_bytes);
    np_range_schedule(plan, range);
    range->is_sized = true;
}

bool np_plan_admits(const np_plan *plan, size_t input, const neap_spec *spec, int64_t *sizes)
{
    const np_shape_range *shapes = &plan->range->shapes;
    if (!np_spec_within(spec, &shapes->least[input], &shapes->most[input])) {
        return false;
    }
    for (int axis = 0; axis < spec->rank; axis++) {
        int symbol = shapes->symbols[input][axis];
        if (symbol >= 0 && sizes[symbol] >= 0 && sizes[symbol] != spec->shape[axis]) {
            return false;
        }
        if (symbol >= 0) {
            sizes[symbol] = spec->shape[axis];
        }
    }
    return true;
}

static void resize(void *argument)
{
    np_plan *plan = argument;
    np_range_resize(plan, plan->range);
}

neap_status np_plan_resize(np_plan *plan, const int64_t *sizes, uint64_t *allocations,
                           neap_error *error)
{
    np_plan_range *range = plan->range;
    memcpy(range->sizes, sizes, sizeof range->sizes);
    range->trap.error = error;
    plan->region.trap = &range->trap;
    neap_status status = np_protect(&range->trap, resize, plan);
    *allocations += (range->keep.total > 0) + (range->work.total > 0);
    return status;
}

bool np_plan_has_sizes(const np_plan *plan, const int64_t *sizes)
{
    const np_plan_range *range = plan->range;
    return range->is_sized &&
           memcmp(range->sizes, sizes, (size_t)range->shapes.count * sizeof *sizes) == 0;
}

size_t np_plan_most_arena(const np_plan *plan)
{
    return plan->range && plan->range->arena_bytes > plan->arena_bytes ? plan->range->arena_bytes
                                                                       : plan->arena_bytes;
}

int np_plan_most_threads(const np_plan *plan)
{
    return plan->range ? plan->range->threads : plan->threads;
}
