/* Memory that stands in for a caller's buffer which a plan cannot use as it is. */
#include "api/pipeline.h"

/* Staging that may never be needed takes at most this part of the memory that is left. */
enum { SPARE_SHARE = 8 };

neap_status np_pipeline_stage(neap_pipeline *p, size_t port, size_t bytes, neap_error *error)
{
    np_staging_room *room = &p->staging[port];
    if (room->memory && room->bytes >= bytes) {
        return NEAP_OK;
    }
    void *memory;
    neap_status status = np_heap_allocate(p->context->heap, bytes, &memory, error);
    if (status == NEAP_OK) {
        neap_free(room->memory);
        *room = (np_staging_room){memory, bytes};
        p->facts.last_allocations++;
    }
    return status;
}

/* Whether it could be given as an input's buffer, but perhaps not be written over it. */
static bool may_clash(const np_plan *plan, size_t output)
{
    for (size_t i = 0; i < plan->input_count; i++) {
        if (np_spec_equal(&plan->inputs[i].spec, &plan->outputs[output].spec) &&
            (plan->range || !np_plan_in_place(plan, i, output))) {
            return true;
        }
    }
    return false;
}

/* Pages that no run touches cost nothing but addresses. */
neap_status np_pipeline_reserve_staging(neap_pipeline *p, const np_plan *plan, neap_error *error)
{
    neap_status status = NEAP_OK;
    for (size_t port = 0; status == NEAP_OK && port < plan->input_count + plan->output_count;
         port++) {
        bool is_input = port < plan->input_count;
        size_t bytes =
            is_input ? plan->inputs[port].bytes : plan->outputs[port - plan->input_count].bytes;
        size_t limit = p->context->info.memory_limit, used = np_heap_used(p->context->heap);
        if ((used < limit && bytes <= (limit - used) / SPARE_SHARE) ||
            (!is_input && may_clash(plan, port - plan->input_count))) {
            status = np_pipeline_stage(p, port, bytes, error);
        }
    }
    return status;
}
