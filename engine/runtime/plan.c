#include "runtime/plan.h"

void np_plan_free(np_plan *plan)
{
    if (!plan) {
        return;
    }
    for (size_t i = 0; i < plan->input_count; i++) {
        neap_tensor_release(plan->inputs[i].staging);
    }
    for (size_t i = 0; i < plan->output_count; i++) {
        neap_tensor_release(plan->outputs[i].staging);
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
    np_touch read = plan->inputs[input].touch;
    np_touch write = plan->outputs[output].touch;
    return read.step < write.step || (read.step == write.step && read.tag && read.tag == write.tag);
}
