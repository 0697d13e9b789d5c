/* Running a plan over and over on the same slots, to time it. Its state is never committed. */
#ifndef NP_RUNTIME_TIMING_H
#define NP_RUNTIME_TIMING_H

#include "runtime/plan.h"

/* Times are in nanoseconds, from the start of the traced run. */
typedef struct np_timed_span {
    size_t step;
    int thread;
    int64_t tasks, start, end;
} np_timed_span;

typedef struct np_timing {
    const np_plan *plan;
    const neap_context *context;
    bool ignores_values; /* an index out of range or a NaN is no failure */
    int runs;            /* 0 for as many as are worth the wait, and then receives the number */

    /* Results. */
    double *medians; /* per step */
    int64_t *ends;   /* per step, in the traced run */
    NP_LIST(np_timed_span) spans;
} np_timing;

/* It raises on the region's trap, and keeps to that trap's deadline. */
void np_time_plan(np_timing *timing, np_region *region);

#endif
