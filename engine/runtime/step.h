/* A step is immutable. It holds slots and offsets, never a run's addresses, and splits into tasks
 * of bounded work that may run in any order, on any thread, with the same result. */
#ifndef NP_RUNTIME_STEP_H
#define NP_RUNTIME_STEP_H

#include "ir/value.h"
#include <stdatomic.h>

/* An index out of range, or a failed callback. A run keeps the first, and stops after that step. */
typedef struct np_fault {
    atomic_bool raised;
    neap_error *error;  /* the run's; may be NULL */
    neap_status status; /* of a step that has filled `error` itself */
    const np_origin *origin;
    int64_t index, size;
} np_fault;

void np_fault_report(np_fault *fault, const np_origin *origin, int64_t index, int64_t size);

typedef struct np_task {
    char *const *slots;
    char *scratch; /* this thread's, aligned to NP_ALIGNMENT */
    int64_t index;
    bool continues; /* `scratch` is as task index - 1 of this step left it */
    np_fault *fault;
    struct np_bookmark *bookmark; /* NULL in a run that does not pause */
    int thread;                   /* the caller is 0 */
} np_task;

/* A task that can be long may stop at points of its own, numbered from 1, and return:
 *
 *     for (int64_t at = np_task_resumed_at(task); at < end;) {
 *         work(at++);
 *         if (at < end && np_task_pauses(task, at)) return;
 *
 * It is run again later: from that point, with `scratch` as it left it, or else from its start. */
typedef struct np_bookmark {
    const struct np_turn *turn;
    int64_t task, resumed_at, paused_at;
} np_bookmark;

bool np_turn_is_over(const struct np_turn *turn);

static inline int64_t np_task_resumed_at(const np_task *task)
{
    return task->bookmark ? task->bookmark->resumed_at : 0;
}

static inline bool np_task_pauses(const np_task *task, int64_t at)
{
    np_bookmark *mark = task->bookmark;
    return mark && np_turn_is_over(mark->turn) && (mark->paused_at = at) != 0;
}

/* A place in a buffer. */
typedef struct np_place {
    int slot;
    int64_t offset; /* in bytes */
} np_place;

static inline void *np_address(const np_task *task, np_place place)
{
    return task->slots[place.slot] + place.offset;
}

/* About how long a task should take, in cycles: short enough to share out and to pause after. */
#define NP_TASK_CYCLES 65536

typedef struct np_step {
    /* Allocates nothing, takes no lock and makes no system call, unless it calls the host. */
    void (*run)(const void *state, const np_task *task);
    const void *state;
    int64_t task_count;
    bool ordered; /* each task needs those before it, so one thread runs them all in order */
    size_t scratch_bytes;
    double cycles; /* a rough total on one AVX2 core, which decides how many threads take part */
    const char *kernel;
    const char *generic; /* why this is a slow kernel, as in "f64 has no SIMD product"; or NULL */
    bool uses_jit;
    bool could_use_jit;
    bool on_caller;      /* never runs in the background */
    double maths_cycles; /* of `cycles`, in maths functions, which the JIT hardly speeds up */

    /* Filled in by the planner. */
    const np_origin *origin;
    int threads;
    struct np_device *device; /* on whose queue it puts its work, or NULL for the CPU */
} np_step;

#endif
