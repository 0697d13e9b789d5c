/* A profile's steps and timeline. */
#include "api/profile.h"

#include "advice/unfused.h"
#include "runtime/machine.h"

#include <string.h>

static double share_of(double amount, double time_us, double rate)
{
    return time_us > 0 && rate > 0 ? amount / time_us / rate : 0;
}

static void hold_to_limits(const neap_context *context, neap_profile_step *step,
                           const np_work_done *work)
{
    static const char *const levels[] = {"L1", "L2", "L3", "memory"};
    const np_limit level = np_machine_level(context, step->bytes, step->threads);
    const double thread_us = step->time_us * step->threads;
    const double bandwidth = share_of(work->bytes, thread_us, np_machine_rate(context, level));
    const double arithmetic =
        share_of(work->operations - work->saved, thread_us,
                 np_machine_rate(context, work->is_integer ? NP_LIMIT_INT8 : NP_LIMIT_F32));
    const double share = arithmetic > bandwidth ? arithmetic : bandwidth;
    step->level = levels[level];
    step->bound = arithmetic > bandwidth ? "arithmetic" : "bandwidth";
    step->share = share < 1 ? share : 1;
}

static uint64_t whole(double count)
{
    return count < 0x1p63 ? (uint64_t)count : INT64_MAX;
}

static void describe_step(np_profiler *p, size_t index)
{
    const neap_context *context = p->pipeline->context;
    const np_step *step = &p->plan->steps[index];
    const np_step_note *note = &p->plan->survey->steps.items[index];
    const int64_t *ends = p->timing.ends;
    np_region *region = &p->profile->region;
    neap_profile_step *made = &p->profile->steps[index];
    *made = (neap_profile_step){.kernel = step->kernel,
                                .isa = step->generic || note->kind == NP_CHECK ? "scalar"
                                                                               : context->info.isa,
                                .slow = np_region_text(region, step->generic ? step->generic : ""),
                                .jit = step->uses_jit,
                                .threads = step->threads,
                                .tasks = step->task_count,
                                .time_us = p->timing.medians[index] / 1000,
                                .start_us = index ? (double)ends[index - 1] / 1000 : 0,
                                .end_us = (double)ends[index] / 1000,
                                .bytes = whole(note->work.bytes),
                                .operations = whole(note->work.operations),
                                .neighbour = note->neighbour,
                                .unfused_code = np_apart_code(note->apart),
                                .unfused = ""};
    made->reads = (neap_indices){
        np_region_copy(region, note->reads.items, note->reads.count * sizeof(size_t)),
        note->reads.count};
    hold_to_limits(context, made, &note->work);
    if (step->device || strcmp(step->kernel, "callback") == 0) {
        made->isa = step->device ? np_region_text(region, step->device->about.name) : "host";
        made->bound = "";
        made->share = 0;
    }
    if (note->neighbour != NEAP_NO_INDEX) {
        made->unfused =
            np_apart_words(region, note->apart, note->passed ? note->passed : step->origin,
                           p->plan->steps[note->neighbour].origin);
    }
}

void np_profile_steps(np_profiler *p)
{
    np_profile *profile = p->profile;
    neap_profile *summary = &profile->summary;
    const np_plan *plan = p->plan;
    summary->step_count = plan->step_count;
    profile->steps = NP_NEW(&profile->region, neap_profile_step, plan->step_count);
    for (size_t i = 0; i < plan->step_count; i++) {
        describe_step(p, i);
        summary->time_us += profile->steps[i].time_us;
    }
    summary->span_count = p->timing.spans.count;
    profile->spans = NP_NEW(&profile->region, neap_profile_span, summary->span_count);
    for (size_t i = 0; i < summary->span_count; i++) {
        const np_timed_span *span = &p->timing.spans.items[i];
        profile->spans[i] =
            (neap_profile_span){span->step, span->thread, span->tasks, (double)span->start / 1000,
                                (double)span->end / 1000};
    }
    summary->arena_bytes = plan->arena_bytes;
    summary->scratch_bytes =
        plan->scratch_offsets ? plan->arena_bytes - plan->scratch_offsets[0] : 0;
}
