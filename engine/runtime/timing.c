#include "runtime/timing.h"

#include "runtime/cursor.h"

#include <stdlib.h>

enum { FEWEST_RUNS = 3, MOST_RUNS = 101, WAIT_NS = 50000000 };
enum { MOST_TRACES = 3, TRACING_NS = 200 /* per step */ };

/* Per step and thread. More tasks than that are merged. */
enum { MOST_SPANS = 32, FEWEST_SPANS = 2, SPANS_PER_THREAD = 4096 };

/* Returns when the run began. */
static int64_t run_once(const np_timing *t, const np_plan *plan, int64_t *ends, np_trap *trap)
{
    np_cursor cursor = {plan, t->context, .fault.error = trap->error};
    cursor.step_ends = ends;
    const int64_t start = np_clock();
    for (;;) {
        neap_status status = np_cursor_drain(&cursor, &trap->deadline);
        if (status != NEAP_ERROR_RANGE || !t->ignores_values) {
            np_check(trap, status);
            return start;
        }
        if (trap->deadline.at && np_clock() >= trap->deadline.at) {
            np_propagate(trap, np_cursor_overdue(&cursor, &trap->deadline));
        }
        cursor.fault = (np_fault){.error = trap->error};
    }
}

static int by_size(const void *x, const void *y)
{
    return (*(const int64_t *)x > *(const int64_t *)y) -
           (*(const int64_t *)x < *(const int64_t *)y);
}

static void find_medians(np_timing *t, np_region *region)
{
    const size_t steps = t->plan->step_count, runs = (size_t)t->runs;
    int64_t *times = np_region_allocate(region, steps, runs * sizeof *times);
    for (size_t run = 0; run < runs; run++) {
        np_check_time(region->trap);
        int64_t before = run_once(t, t->plan, t->ends, region->trap);
        for (size_t step = 0; step < steps; before = t->ends[step++]) {
            times[step * runs + run] = t->ends[step] - before;
        }
    }
    t->medians = NP_NEW(region, double, steps);
    for (size_t step = 0; step < steps; step++) {
        int64_t *own = times + step * runs;
        qsort(own, runs, sizeof *own, by_size);
        const int64_t middles = own[(runs - 1) / 2] + own[runs / 2];
        t->medians[step] = (double)middles / 2;
    }
}

typedef struct lane {
    np_timed_span *spans;
    int64_t count;
    char apart[NP_ALIGNMENT]; /* from the next thread's cache line */
} lane;

typedef struct tracer {
    const np_step *step;
    lane *lanes; /* per thread */
    int64_t capacity, tasks_per_span;
} tracer;

static void run_traced(const void *state, const np_task *task)
{
    const tracer *t = state;
    lane *own = &t->lanes[task->thread];
    if (own->count == 0 ||
        (own->spans[own->count - 1].tasks >= t->tasks_per_span && own->count < t->capacity)) {
        own->spans[own->count++] = (np_timed_span){.thread = task->thread, .start = np_clock()};
    }
    t->step->run(t->step->state, task);
    own->spans[own->count - 1].tasks++;
    own->spans[own->count - 1].end = np_clock();
}

static tracer tracer_for(const np_step *step, int64_t most_spans, np_region *region)
{
    tracer made = {step, NP_NEW(region, lane, step->threads),
                   np_least(np_most(step->task_count, 1), most_spans),
                   np_ceil_div(step->task_count, most_spans)};
    for (int thread = 0; thread < step->threads; thread++) {
        made.lanes[thread].spans = NP_NEW(region, np_timed_span, made.capacity);
    }
    return made;
}

static void collect_spans(np_timing *t, const tracer *from, size_t step, int64_t start,
                          np_region *region)
{
    for (const lane *own = from->lanes; own < from->lanes + from->step->threads; own++) {
        for (const np_timed_span *span = own->spans; span < own->spans + own->count; span++) {
            NP_PUSH(region, &t->spans,
                    (np_timed_span){step, span->thread, span->tasks, span->start - start,
                                    span->end - start});
        }
    }
}

static void trace(np_timing *t, np_region *region)
{
    np_plan traced = *t->plan;
    const size_t count = traced.step_count;
    np_step *steps = NP_NEW(region, np_step, count);
    tracer *tracers = NP_NEW(region, tracer, count);
    const int64_t most_spans =
        np_least(MOST_SPANS, np_most(FEWEST_SPANS, SPANS_PER_THREAD / (int64_t)(count + 1)));
    for (size_t i = 0; i < count; i++) {
        tracers[i] = tracer_for(&traced.steps[i], most_spans, region);
        steps[i] = traced.steps[i];
        steps[i].run = run_traced;
        steps[i].state = &tracers[i];
    }
    traced.steps = steps;
    const int64_t start = run_once(t, &traced, t->ends, region->trap);
    for (size_t i = 0; i < count; i++) {
        t->ends[i] -= start;
        collect_spans(t, &tracers[i], i, start, region);
    }
}

/* A run that the system interrupted would make a misleading timeline. */
static bool was_usual(const np_timing *t)
{
    double usual = 0;
    for (size_t step = 0; step < t->plan->step_count; step++) {
        usual += t->medians[step] + TRACING_NS;
    }
    return t->plan->step_count == 0 || (double)t->ends[t->plan->step_count - 1] <= 2 * usual;
}

static void run_and_wait(const void *state, const np_task *task)
{
    const np_step *step = state;
    step->run(step->state, task);
    if (!task->fault->raised) {
        np_task_check(task, np_device_wait(step->device, NULL, task->fault->error));
    }
}

/* A step on a device only queues its work, so its time would show in the next wait. */
static const np_plan *waiting_after_each(const np_plan *plan, np_region *region)
{
    np_plan *copy = np_region_copy(region, plan, sizeof *plan);
    np_step *steps = np_region_copy(region, plan->steps, plan->step_count * sizeof *steps);
    for (size_t i = 0; i < plan->step_count; i++) {
        if (steps[i].device) {
            steps[i].run = run_and_wait;
            steps[i].state = &plan->steps[i];
        }
    }
    copy->steps = steps;
    return copy;
}

void np_time_plan(np_timing *t, np_region *region)
{
    t->plan = t->plan->traffic ? waiting_after_each(t->plan, region) : t->plan;
    t->ends = NP_NEW(region, int64_t, t->plan->step_count);
    const int64_t start = run_once(t, t->plan, t->ends, region->trap); /* warms the caches */
    if (t->runs == 0) {
        t->runs =
            (int)np_least(MOST_RUNS, np_most(FEWEST_RUNS, WAIT_NS / (np_clock() - start + 1)));
    }
    find_medians(t, region);
    trace(t, region);
    for (int tries = 1; tries < MOST_TRACES && !was_usual(t); tries++) {
        t->spans.count = 0;
        trace(t, region);
    }
}
