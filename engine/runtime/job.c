#include "runtime/plan.h"

#include "base/checked.h"
#include "base/float_mode.h"

#include <inttypes.h>

void np_fault_report(np_fault *fault, const np_origin *origin, int64_t index, int64_t size)
{
    if (!atomic_exchange(&fault->raised, true)) {
        fault->origin = origin;
        fault->index = index;
        fault->size = size;
    }
}

static void run_task(void *argument, int64_t index, int thread, bool continues)
{
    np_job *job = argument;
    const np_plan *plan = job->plan;
    const np_step *step = &plan->steps[job->step];
    step->run(step->state,
              &(np_task){plan->slots, plan->scratch[thread], index, continues, &job->fault});
}

static bool has_faulted(const np_job *job)
{
    return atomic_load_explicit(&job->fault.raised, memory_order_relaxed);
}

bool np_job_advance(np_job *job, int64_t tasks)
{
    const np_plan *plan = job->plan;
    np_float_mode mode = np_float_mode_enter(job->context->info.flush_denormals);
    while (job->step < plan->step_count && tasks > 0 && !has_faulted(job)) {
        const np_step *step = &plan->steps[job->step];
        int64_t end = job->task + np_least(tasks, step->task_count - job->task);
        if (step->threads > 1) {
            np_pool_run(job->context->pool,
                        &(np_work){run_task, job, job->task, end, step->threads});
        } else {
            for (int64_t index = job->task; index < end; index++) {
                run_task(job, index, 0, index > 0);
            }
        }
        tasks -= end - job->task;
        job->task = end < step->task_count ? end : 0;
        job->step += end == step->task_count;
    }
    np_float_mode_leave(mode);
    return job->step == plan->step_count || has_faulted(job);
}

neap_status np_job_status(const np_job *job, neap_error *error)
{
    if (!has_faulted(job)) {
        return NEAP_OK;
    }
    const np_fault *fault = &job->fault;
    return neap_error_set(error, NEAP_ERROR_RANGE, &fault->origin->site,
                          "%s: the index %" PRId64 " is out of range for a size of %" PRId64
                          "; indices count from 0",
                          fault->origin->operation, fault->index, fault->size);
}
