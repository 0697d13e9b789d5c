#include "runtime/plan.h"

bool np_spec_within(const neap_spec *spec, const neap_spec *least, const neap_spec *most)
{
    bool within = spec->type == most->type && spec->rank == most->rank;
    for (int axis = 0; within && axis < spec->rank; axis++) {
        within = least->shape[axis] <= spec->shape[axis] && spec->shape[axis] <= most->shape[axis];
    }
    return within;
}

void np_plan_free(np_plan *plan)
{
    if (!plan) {
        return;
    }
    np_region region = plan->region;
    np_region_free(&region);
}

void np_plan_bind(np_plan *plan, char *arena)
{
    for (size_t i = 0; i < plan->placements.count; i++) {
        plan->slots[plan->placements.items[i].slot] = arena + plan->placements.items[i].offset;
    }
    for (int thread = 0; plan->scratch_offsets && thread < plan->threads; thread++) {
        plan->scratch[thread] = arena + plan->scratch_offsets[thread];
    }
}

bool np_plan_in_place(const np_plan *plan, size_t input, size_t output)
{
    return np_may_overwrite(plan->inputs[input].touch, plan->outputs[output].touch);
}
