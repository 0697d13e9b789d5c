/* Giving a plan for a range the sizes of a run. */
#include "compile/range.h"

#include <string.h>

static np_region *rewound(np_reserve *reserve)
{
    np_region_free(&reserve->region);
    reserve->region.next = reserve->room;
    reserve->region.end = reserve->room ? reserve->room + reserve->bytes : NULL;
    return &reserve->region;
}

void np_plan_forget_sizes(np_plan *plan)
{
    plan->range->is_sized = false;
    plan->step_count = 0;
    plan->placements.count = 0;
    plan->scratch_offsets = NULL;
    plan->traffic = NULL;
}

void np_range_resize(np_plan *plan, np_sized_steps *steps)
{
    np_plan_range *range = plan->range;
    np_plan_forget_sizes(plan);
    steps->last_use = 0;
    steps->keep.region.trap = range->work.region.trap = range->sink.trap;
    np_region *keep = range->sink.keep = rewound(&steps->keep);
    range->sink.work = rewound(&range->work);
    np_range_fill_places(range);
    np_range_schedule(plan, range);

    np_plan *kept = &steps->plan;
    *kept = *plan;
    kept->inputs = np_region_copy(keep, plan->inputs, plan->input_count * sizeof(np_plan_port));
    kept->outputs = np_region_copy(keep, plan->outputs, plan->output_count * sizeof(np_plan_port));
    kept->states = np_region_copy(keep, plan->states, plan->state_count * sizeof(np_plan_state));
    memcpy(steps->sizes, range->sizes, sizeof steps->sizes);
    steps->last_use = range->resizes;
    range->is_sized = true;
}

static void take_up_again(np_plan *plan, np_sized_steps *steps)
{
    const np_plan *kept = &steps->plan;
    np_range_fill_places(plan->range);
    plan->steps = kept->steps;
    plan->step_count = kept->step_count;
    plan->threads = kept->threads;
    plan->slots = kept->slots;
    plan->traffic = kept->traffic;
    plan->placements = kept->placements;
    plan->scratch_offsets = kept->scratch_offsets;
    plan->scratch = kept->scratch;
    plan->arena_bytes = kept->arena_bytes;
    memcpy(plan->inputs, kept->inputs, plan->input_count * sizeof(np_plan_port));
    memcpy(plan->outputs, kept->outputs, plan->output_count * sizeof(np_plan_port));
    for (size_t i = 0; i < plan->state_count; i++) {
        plan->states[i].changes = kept->states[i].changes;
        plan->states[i].appended_bytes = kept->states[i].appended_bytes;
    }
    steps->last_use = plan->range->resizes;
    plan->range->is_sized = true;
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

static bool same_sizes(const np_plan_range *range, const int64_t *sizes)
{
    return range->sizes[0] == sizes[0] &&
           memcmp(range->sizes, sizes, (size_t)range->shapes.count * sizeof *sizes) == 0;
}

bool np_plan_has_sizes(const np_plan *plan, const int64_t *sizes)
{
    return plan->range->is_sized && same_sizes(plan->range, sizes);
}

typedef struct resizing {
    np_plan *plan;
    np_sized_steps *steps;
    bool is_known;
} resizing;

static void resize(void *argument)
{
    resizing *r = argument;
    (r->is_known ? take_up_again : np_range_resize)(r->plan, r->steps);
}

neap_status np_plan_resize(np_plan *plan, const int64_t *sizes, uint64_t *allocations,
                           neap_error *error)
{
    np_plan_range *range = plan->range;
    memcpy(range->sizes, sizes, sizeof range->sizes);
    resizing r = {plan, range->recent};
    for (size_t i = 0; i < range->recent_count && !r.is_known; i++) {
        np_sized_steps *steps = &range->recent[i];
        r.is_known = steps->last_use && same_sizes(range, steps->sizes);
        r.steps = r.is_known || steps->last_use < r.steps->last_use ? steps : r.steps;
    }
    range->trap.error = error;
    plan->region.trap = &range->trap;
    neap_status status = np_protect(&range->trap, resize, &r);
    if (!r.is_known) {
        *allocations += (r.steps->keep.region.total > 0) + (range->work.region.total > 0);
    }
    return status;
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
