/* Making a plan for a range: it is tried at many sizes, for the back end to make all the code that
 * it will need, and to find how much memory to set aside. */
#include "compile/range.h"

#include "runtime/provenance.h"

#include <string.h>

/* Trials are limited by the stages that they compile in all. */
enum { FEWEST_TRIALS = 48, MOST_TRIALS = 512, MOST_TRIED_STAGES = 4096 };

/* What a size that was not tried may need beyond the others. */
enum { SPARE_BYTES = 16 * 1024, SPARE_SHARE = 16 };

/* Hosts mostly come back to a few sizes, and those then cost nothing. */
enum { MOST_RECENT = 32, RECENT_BYTES = 256 * 1024 };

static void free_range(void *object)
{
    np_plan_range *range = object;
    for (size_t i = 0; i < range->recent_count; i++) {
        np_region_free(&range->recent[i].keep.region);
    }
    np_region_free(&range->work.region);
    np_region_free(&range->stages_region);
}

static void note_place(np_plan_range *range, np_region *region, int64_t *place)
{
    if (np_is_expression(&range->dims, *place)) {
        NP_PUSH(region, &range->places, (np_sized_place){place, NEAP_I64, {*place}});
    }
}

static void note_places(np_plan_range *range, np_plan *plan, const np_sink *sink)
{
    for (size_t i = 0; i < plan->input_count + plan->output_count; i++) {
        np_plan_port *port =
            i < plan->input_count ? &plan->inputs[i] : &plan->outputs[i - plan->input_count];
        for (int axis = 0; axis < port->spec.rank; axis++) {
            note_place(range, sink->work, &port->spec.shape[axis]);
        }
    }
    range->buffer_count = sink->buffers.count;
    range->buffers = NP_NEW(sink->work, np_buffer, range->buffer_count);
    for (size_t slot = 0; slot < range->buffer_count; slot++) {
        const np_buffer *buffer = sink->buffers.items[slot];
        const np_value *sizes = buffer->sizes;
        range->buffers[slot] = *buffer;
        for (int64_t i = 0; sizes && i < sizes->most_elements; i++) {
            char *place = (char *)buffer->data + (size_t)i * neap_type_size(sizes->type);
            NP_PUSH(sink->work, &range->places,
                    (np_sized_place){place, sizes->type, ((const np_dim *)sizes->details)[i]});
        }
    }
}

/* Steps choose among their forms by size. Each form takes its hints from the greatest that has it.
 */
static void learn_code(np_plan *plan, np_plan_range *range)
{
    static const int64_t lessons[] = {INT64_MAX, 256, 32, 8, 0};
    const np_shape_range *shapes = &range->shapes;
    for (size_t lesson = 0; lesson < NP_COUNT(lessons); lesson++) {
        for (int i = 0; i < shapes->count; i++) {
            range->sizes[i] =
                np_least(np_most(lessons[lesson], shapes->bounds[i].low), shapes->bounds[i].high);
        }
        np_range_fill_places(range);
        np_range_schedule(plan, range);
    }
    range->jit_refused = !np_finish_targets(&range->sink);
}

static int64_t count_points(const np_shape_range *shapes)
{
    int64_t points = 1;
    for (int i = 0; i < shapes->count && points <= MOST_TRIALS; i++) {
        points *= np_least(shapes->bounds[i].high - shapes->bounds[i].low + 1, MOST_TRIALS + 1);
    }
    return points;
}

/* Sizes crowd towards both ends, where needs change fastest and are greatest. */
static int64_t scattered_size(np_dim_bounds bounds, uint64_t random)
{
    uint64_t width = (uint64_t)(bounds.high - bounds.low) + 1;
    int bits = (int)((random & 0xffff) % (uint64_t)(65 - __builtin_clzll(width)));
    int64_t distance = (int64_t)((random >> 18) % (UINT64_C(1) << bits) % width);
    return random >> 16 & 1 ? bounds.low + distance : bounds.high - distance;
}

/* The last trial has the greatest sizes. */
static void choose_sizes(np_plan_range *range, int64_t left, bool tries_all)
{
    int64_t rest = left;
    for (int i = 0; i < range->shapes.count; i++) {
        np_dim_bounds bounds = range->shapes.bounds[i];
        int64_t width = bounds.high - bounds.low + 1;
        if (tries_all) {
            range->sizes[i] = bounds.high - rest % width;
            rest /= width;
        } else if (left < FEWEST_TRIALS / 2 && left < INT64_C(1) << range->shapes.count) {
            range->sizes[i] = left >> i & 1 ? bounds.low : bounds.high;
        } else {
            range->sizes[i] = scattered_size(bounds, np_hash((uint64_t)i, &left, sizeof left));
        }
    }
}

/* It has no room yet, so its region's blocks show what it needs. */
static void note_need(np_reserve *reserve)
{
    const np_region *region = &reserve->region;
    size_t used = region->total - (region->next ? (size_t)(region->end - region->next) : 0);
    reserve->bytes = used > reserve->bytes ? used : reserve->bytes;
}

static void try_sizes(np_plan *plan, np_plan_range *range)
{
    int64_t trials = MOST_TRIED_STAGES / np_most((int64_t)range->stages.count, 1);
    trials = np_least(np_most(trials, FEWEST_TRIALS), MOST_TRIALS);
    int64_t points = count_points(&range->shapes);
    for (int64_t left = np_least(points, trials); left-- > 0;) {
        np_check_time(range->sink.trap);
        choose_sizes(range, left, points <= trials);
        np_range_resize(plan, range->recent);
        note_need(&range->recent->keep);
        note_need(&range->work);
        range->arena_bytes = np_plan_most_arena(plan);
        range->threads = (int)np_most(range->threads, plan->threads);
    }
    if (points > trials) {
        range->arena_bytes += range->arena_bytes / SPARE_SHARE + SPARE_BYTES;
    }
}

/* Zeroed, so that no run waits for its pages. */
static void set_aside(np_plan *plan, np_reserve *reserve, size_t needed)
{
    reserve->region.heap = plan->region.heap;
    reserve->bytes = needed + needed / 4 + SPARE_BYTES / 8;
    reserve->room = NP_NEW(&plan->region, char, reserve->bytes);
}

static void set_memory_aside(np_plan *plan, np_plan_range *range)
{
    range->recent = NP_NEW(&plan->region, np_sized_steps, MOST_RECENT);
    range->recent_count = 1;
    range->recent->keep.region.heap = range->work.region.heap = plan->region.heap;
    try_sizes(plan, range);
    size_t needed = range->recent->keep.bytes;
    int64_t count = np_least(RECENT_BYTES / (int64_t)(needed + 1), count_points(&range->shapes));
    range->recent_count = (size_t)np_least(np_most(count, 2), MOST_RECENT);
    for (size_t i = 0; i < range->recent_count; i++) {
        set_aside(plan, &range->recent[i].keep, needed);
    }
    set_aside(plan, &range->work, range->work.bytes);
    np_range_resize(plan, range->recent);
}

/* A constant that only the planner could compute has been packed in every way that was tried. */
static void forget_planner(np_plan_range *range)
{
    for (np_buffer *buffer = range->buffers; buffer < range->buffers + range->buffer_count;
         buffer++) {
        const np_provenance *from = buffer->kind == NP_BUFFER_CONSTANT
                                        ? np_provenance_find(range->sink.provenance, buffer->data)
                                        : NULL;
        buffer->data = from && from->compute ? NULL : buffer->data;
    }
    range->sink.provenance = NULL;
    range->planner = NULL;
}

void np_range_create(np_planner *planner, np_stage_list stages, const np_sink *sink)
{
    np_plan *plan = planner->plan;
    np_plan_range *range = NP_NEW(&plan->region, np_plan_range, 1);
    np_region_defer(&plan->region, free_range, range);
    plan->range = range;
    *range = (np_plan_range){*planner->request->range,
                             .planner = planner,
                             .dims = planner->dims,
                             .stages = stages,

                             .fusion = planner->recipe->fusion,
                             .sink = *sink};
    np_shape_range *shapes = &range->shapes;
    size_t inputs = plan->input_count;
    shapes->least = np_region_copy(sink->work, shapes->least, inputs * sizeof *shapes->least);
    shapes->most = np_region_copy(sink->work, shapes->most, inputs * sizeof *shapes->most);
    shapes->symbols = np_region_copy(sink->work, shapes->symbols, inputs * sizeof *shapes->symbols);
    note_places(range, plan, sink);
    learn_code(plan, range);

    range->sink.is_resizing = true;
    set_memory_aside(plan, range);

    forget_planner(range);
    range->sink.trap = &range->trap;
    range->stages_region = planner->work;
    planner->work = (np_region){.heap = plan->region.heap, .trap = &planner->trap};
}
