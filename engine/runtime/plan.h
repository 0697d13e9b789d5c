/* A plan: a pipeline's steps and memory layout for one set of input shapes. */
#ifndef NP_RUNTIME_PLAN_H
#define NP_RUNTIME_PLAN_H

#include "base/context.h"
#include "runtime/state.h"
#include "runtime/step.h"

/* The first or last step that uses a buffer, and the tag that all its uses there share, or 0. */
typedef struct np_touch {
    int step;
    int tag;
} np_touch;

typedef struct np_plan_port {
    neap_spec spec;
    size_t bytes;
    np_touch touch;       /* an input's last read, or an output's first write */
    neap_tensor *staging; /* for a caller's buffer that cannot be used as it is; the plan's own */
} np_plan_port;

/* A param or input whose value went into the plan. */
typedef struct np_tie {
    bool is_param;
    size_t port;
    const void *data;
    size_t bytes;
} np_tie;

typedef struct np_placement {
    int slot;
    size_t offset; /* in the arena */
} np_placement;

typedef struct np_plan {
    np_region region; /* holds the plan itself */
    np_plan_port *inputs, *outputs;
    size_t input_count, param_count, output_count;
    np_plan_state *states;
    size_t state_count;
    int64_t latency;
    NP_LIST(np_tie) ties;
    const np_step *steps;
    size_t step_count;
    int threads;      /* the most that a step uses */
    bool jit_refused; /* by the system */

    char **slots; /* the inputs, the params, the outputs, the state, and then the rest */
    NP_LIST(np_placement) placements;
    size_t *scratch_offsets; /* in the arena, per thread; NULL without an arena */
    char **scratch;          /* per thread */
    size_t arena_bytes;

    bool prepared;
    struct np_plan *next;
} np_plan;

/* Whether it has their type and rank, and sizes between theirs. */
bool np_spec_within(const neap_spec *spec, const neap_spec *least, const neap_spec *most);

void np_plan_free(np_plan *plan);

/* Points the plan at an arena of at least `arena_bytes`. */
void np_plan_bind(np_plan *plan, char *arena);

/* Whether the output may be written straight over the input. */
bool np_plan_in_place(const np_plan *plan, size_t input, size_t output);

/* A run in progress: a cursor over the plan's tasks. Begin with {plan, context}, once the slots of
 * the inputs, params and outputs are set. */
typedef struct np_job {
    const np_plan *plan;
    const neap_context *context;
    size_t step;
    int64_t task;
    np_fault fault;
} np_job;

/* Runs at most `tasks` more tasks, and returns true once the job has finished or faulted. */
bool np_job_advance(np_job *job, int64_t tasks);

/* The error of a finished job, or NEAP_OK. */
neap_status np_job_status(const np_job *job, neap_error *error);

#endif
