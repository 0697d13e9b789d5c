#include "advice/adviser.h"

#include <inttypes.h>

enum {
    CYCLES_PER_US = 3000,
    LEAST_REPLANS = 3,
    RUNS_THAT_REPAY_A_PLAN = 100,
    HOT_RUNS = 8,
    FRESH_PAGES_FROM = 128 * 1024, /* bytes at which allocators tend to ask the system */
    LEAST_GENERIC_CYCLES = 10000
};

static void replanned(np_adviser *a, neap_port_kind kind)
{
    for (size_t i = 0; i < a->recipe->ports[kind].count; i++) {
        const neap_port *port = a->recipe->ports[kind].items[i];
        const np_port_facts *facts = &a->facts->ports[kind][i];
        if (facts->replans < LEAST_REPLANS ||
            facts->replans * RUNS_THAT_REPAY_A_PLAN < a->facts->runs) {
            continue;
        }
        const char *fix =
            facts->by_value
                ? "it decides a shape or an attribute, so keep '%s' to a few values, or use it as "
                  "an operand"
                : "prepare a range of shapes for '%s', or keep it to a few and prepare each";
        np_advisory_add(
            a, &port->site,
            (neap_advisory){.code = "replanned",
                            .message = np_region_print(
                                a->region,
                                "a new %s of '%s' made %" PRId64 " of %" PRId64 " runs plan again",
                                facts->by_value ? "value" : "shape", port->name,
                                (int64_t)facts->replans, (int64_t)a->facts->runs),
                            .fix = np_region_print(a->region, fix, port->name),
                            .cost_us = (double)facts->replan_ns / 1000 /
                                       (double)(a->facts->runs + !a->facts->runs),
                            .count = facts->replans});
    }
}

static void output_allocated(np_adviser *a)
{
    for (size_t i = 0; i < a->recipe->ports[NEAP_OUTPUTS].count; i++) {
        const neap_port *port = a->recipe->ports[NEAP_OUTPUTS].items[i];
        const np_port_facts *facts = &a->facts->ports[NEAP_OUTPUTS][i];
        if (facts->allocations < HOT_RUNS || 2 * facts->allocations < a->facts->runs) {
            continue;
        }
        uint64_t bytes = facts->allocated_bytes / facts->allocations;
        double each_us = 0.1 + (double)bytes * (bytes < FRESH_PAGES_FROM ? 2e-5 : 2e-4);
        np_advisory_add(
            a, &port->site,
            (neap_advisory){
                .code = "output_allocated",
                .message = np_region_print(
                    a->region, "%" PRIu64 " runs each allocated %" PRIu64 " bytes for '%s'",
                    facts->allocations, bytes, port->name),
                .fix = np_region_print(a->region,
                                       "keep the first run's '%s' and pass it to the later ones, "
                                       "as in p:run(inputs, outputs)",
                                       port->name),
                .cost_us = each_us * (double)facts->allocations / (double)a->facts->runs,
                .count = facts->allocations});
    }
}

static void add_slow_path(np_adviser *a, const np_step *step, const char *message, const char *fix,
                          double lost_cycles)
{
    np_advisory_add(a, &step->origin->site,
                    (neap_advisory){.code = "slow_path",
                                    .message = message,
                                    .fix = fix,
                                    .cost_us = lost_cycles / CYCLES_PER_US,
                                    .count = a->facts->runs});
}

/* The costliest step of those that count, and their total. */
static const np_step *heaviest(const np_plan *plan, bool interpreted_only, double *cycles)
{
    const np_step *found = NULL;
    *cycles = 0;
    for (const np_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (!interpreted_only || (step->could_use_jit && !step->uses_jit)) {
            *cycles += step->cycles;
            found = !found || step->cycles > found->cycles ? step : found;
        }
    }
    return found;
}

static void slow_path(np_adviser *a)
{
    /* Time relative to AVX2, in which steps count their cycles. */
    static const double slowness[NK_ISA_COUNT] = {8, 1, 0.7, 2};
    const neap_context *context = a->recipe->context;
    double cycles;
    const np_step *step = heaviest(a->plan, false, &cycles);
    if (step && context->isa != context->best_isa) {
        add_slow_path(a, step,
                      np_region_print(a->region,
                                      "the instruction set is held at %s, but this CPU has %s",
                                      nk_isa_name(context->isa), nk_isa_name(context->best_isa)),
                      "leave the isa option, --isa and NEAP_ISA unset; the results stay the same",
                      cycles * (slowness[context->isa] - slowness[context->best_isa]));
    }
    step = heaviest(a->plan, true, &cycles);
    if (step && a->plan->jit_refused) {
        add_slow_path(a, step, "the system refuses executable memory, so maps are interpreted",
                      "allow this process to generate code, if the platform can", cycles);
    } else if (step) {
        add_slow_path(a, step, "the JIT is off, so maps are interpreted",
                      "leave the jit option, --jit and NEAP_JIT unset; the results stay the same",
                      cycles);
    }
    for (step = a->plan->steps; step < a->plan->steps + a->plan->step_count; step++) {
        if (step->generic && step->cycles >= LEAST_GENERIC_CYCLES) {
            add_slow_path(a, step,
                          np_region_print(a->region, "%s runs a generic kernel: %s",
                                          step->origin->operation, step->generic),
                          "cast its operands to f32, if that is precise enough",
                          step->cycles * 0.9);
        }
    }
}

void np_apply_rules(np_adviser *adviser)
{
    replanned(adviser, NEAP_INPUTS);
    replanned(adviser, NEAP_PARAMS);
    output_allocated(adviser);
    if (adviser->plan) {
        slow_path(adviser);
    }
}
