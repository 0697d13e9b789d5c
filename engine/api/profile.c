#include "api/profile.h"

#include "runtime/machine.h"

#include <string.h>

enum { MOST_RUNS = 10000 };

static neap_machine describe_machine(const neap_context *context,
                                     double (*rate)(const neap_context *context, np_limit limit))
{
    neap_machine machine = {sizeof machine, rate(context, NP_LIMIT_F32),
                            rate(context, NP_LIMIT_INT8)};
    for (np_limit level = NP_LIMIT_L1; level <= NP_LIMIT_MEMORY; level++) {
        machine.bytes_per_us[level] = rate(context, level);
    }
    for (size_t level = 0; level < NP_COUNT(machine.cache_bytes); level++) {
        machine.cache_bytes[level] = context->cpu.cache_bytes[level];
    }
    return machine;
}

neap_status neap_context_machine(neap_context *context, neap_machine *machine, neap_error *error)
{
    if (!context || !machine || machine->size < sizeof machine->size) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "measuring needs a context, and a neap_machine with its size set");
    }
    neap_machine all = describe_machine(context, np_machine_rate);
    all.size = machine->size;
    memcpy(machine, &all, all.size < sizeof all ? all.size : sizeof all);
    return NEAP_OK;
}

static void make_profile(void *argument)
{
    np_profiler *p = argument;
    const neap_context *context = p->pipeline->context;
    np_profile_plan(p);
    p->timing = (np_timing){p->plan, context, !p->options.inputs, p->options.runs};
    np_time_plan(&p->timing, &p->work);

    np_region region = {.heap = context->heap, .trap = &p->trap};
    np_profile *made = p->profile = NP_NEW(&region, np_profile, 1);
    made->region = region;
    made->summary = (neap_profile){p->options.inputs ? "given" : "seeded", context->info.isa,
                                   p->plan->threads, p->timing.runs};
    np_profile_steps(p);
    np_profile_graph(p);
    np_machine_rate(context, NP_LIMIT_F32);
    neap_machine machine = describe_machine(context, np_machine_known_rate);
    made->summary.machine = np_region_copy(&made->region, &machine, sizeof machine);
}

static neap_status profile_entered(neap_pipeline *pipeline, const neap_profile_options *options,
                                   neap_profile **profile, neap_error *error)
{
    np_profiler p = {pipeline};
    neap_status status =
        np_options_read(options, &p.options, sizeof p.options, "neap_profile_options", error);
    if (status != NEAP_OK) {
        return status;
    }
    if (p.options.runs < 0 || p.options.runs > MOST_RUNS) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "a profile takes from 1 to %d runs, or 0 for the default", MOST_RUNS);
    }
    /* Stand-in data may raise faults that are no failure, and those leave the caller's error alone.
     */
    neap_error own;
    p.trap =
        (np_trap){.error = error ? &own : NULL, .deadline = np_context_deadline(pipeline->context)};
    p.work = (np_region){.heap = pipeline->context->heap, .trap = &p.trap};
    status = np_protect(&p.trap, make_profile, &p);
    np_plan_free(p.plan);
    np_region_free(&p.work);
    if (status == NEAP_OK) {
        p.profile->region.trap = NULL;
        *profile = &p.profile->summary;
        return NEAP_OK;
    }
    neap_profile_release((neap_profile *)p.profile);
    if (error) {
        *error = own;
    }
    return status;
}

neap_status neap_pipeline_profile(neap_pipeline *pipeline, const neap_profile_options *options,
                                  neap_profile **profile, neap_error *error)
{
    if (!pipeline || !profile) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "a profile needs a pipeline and a place for the result");
    }
    *profile = NULL;
    neap_status status = np_pipeline_enter(pipeline, error);
    if (status == NEAP_OK) {
        status = profile_entered(pipeline, options, profile, error);
        np_pipeline_leave(pipeline);
    }
    return status;
}

void neap_profile_release(neap_profile *profile)
{
    if (profile) {
        np_region region = ((np_profile *)profile)->region;
        np_region_free(&region);
    }
}

#define DEFINE_AT(item, items)                                                                     \
    const neap_profile_##item *neap_profile_##item##_at(const neap_profile *profile, size_t index) \
    {                                                                                              \
        return profile && index < profile->item##_count                                            \
                   ? &((const np_profile *)profile)->items[index]                                  \
                   : NULL;                                                                         \
    }

DEFINE_AT(step, steps)
DEFINE_AT(node, nodes)
DEFINE_AT(output, outputs)
DEFINE_AT(span, spans)
DEFINE_AT(buffer, buffers)
