/* A pipeline's counters. */
#include "api/pipeline.h"

#include "runtime/traffic.h"
#include <string.h>

static int64_t declared_latency(const np_recipe *recipe)
{
    int64_t latency = 0;
    for (size_t i = 0; i < recipe->ports[NEAP_OUTPUTS].count - recipe->tapped_outputs; i++) {
        latency = np_most(latency, recipe->ports[NEAP_OUTPUTS].items[i]->value->latency);
    }
    return latency;
}

static void count_device_work(const np_plan *plan, neap_stats *stats)
{
    const np_traffic *traffic = plan->traffic;
    for (size_t i = 0; i < plan->step_count; i++) {
        stats->device_steps += plan->steps[i].device != NULL;
    }
    stats->device_steps -= traffic->crossings.count + traffic->waits;
    stats->waits = traffic->waits;
    for (int i = 1; i < plan->target_count; i++) {
        stats->device_bytes += plan->targets[i].arena->bytes;
    }
    for (size_t i = 0; i < traffic->crossings.count; i++) {
        const np_crossing *c = traffic->crossings.items[i];
        const bool counts = c->has_crossed;
        stats->transfers += counts;
        stats->transferred_bytes += counts ? c->bytes : 0;
    }
}

neap_status neap_pipeline_stats(neap_pipeline *pipeline, neap_stats *stats, neap_error *error)
{
    if (stats->size < sizeof stats->size) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "neap_stats needs its size set");
    }
    bool is_beside_job;
    neap_status status = np_pipeline_look(pipeline, &is_beside_job, error);
    if (status != NEAP_OK) {
        return status;
    }
    const np_plan *plan = pipeline->plans;
    neap_stats all = {.size = stats->size,
                      .runs = pipeline->facts.runs,
                      .plans = pipeline->facts.plans,
                      .steps = plan ? plan->step_count : 0,
                      .allocations = pipeline->facts.last_allocations,
                      .arena_bytes = pipeline->arena_bytes,
                      .threads = pipeline->recipe.threads,
                      .isa = pipeline->recipe.context->info.isa,
                      .latency = plan ? plan->latency : declared_latency(&pipeline->recipe),
                      .device = pipeline->device_names};
    if (plan && plan->traffic) {
        count_device_work(plan, &all);
    }
    for (size_t i = 0; i < all.steps; i++) {
        all.jit_steps += plan->steps[i].uses_jit;
    }
    np_pipeline_end_look(pipeline, is_beside_job);
    memcpy(stats, &all, stats->size < sizeof all ? stats->size : sizeof all);
    return NEAP_OK;
}
