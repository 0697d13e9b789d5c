/* Reading a pipeline that a job has claimed. Until it ends, a job writes neither the counters nor
 * the live state. */
#include "api/pipeline.h"

#include <sched.h>

enum { ADMITTED = 1, ONLOOKER = 2 };

neap_status np_pipeline_look(neap_pipeline *p, bool *is_beside_job, neap_error *error)
{
    *is_beside_job = atomic_fetch_add(&p->onlookers, ONLOOKER) & ADMITTED;
    if (*is_beside_job) {
        return NEAP_OK;
    }
    atomic_fetch_sub(&p->onlookers, ONLOOKER);
    return np_pipeline_enter(p, error);
}

void np_pipeline_end_look(neap_pipeline *p, bool is_beside_job)
{
    if (is_beside_job) {
        atomic_fetch_sub(&p->onlookers, ONLOOKER);
    } else {
        np_pipeline_leave(p);
    }
}

void np_pipeline_admit_onlookers(neap_pipeline *p)
{
    atomic_fetch_or(&p->onlookers, ADMITTED);
}

void np_pipeline_dismiss_onlookers(neap_pipeline *p)
{
    atomic_fetch_and(&p->onlookers, ~ADMITTED);
    while (atomic_load(&p->onlookers) != 0) {
        sched_yield();
    }
}
