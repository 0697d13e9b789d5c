/* A plan: a pipeline's steps and memory layout for one set of input shapes at a time. */
#ifndef NP_RUNTIME_PLAN_H
#define NP_RUNTIME_PLAN_H

#include "base/context.h"
#include "runtime/partition.h"
#include "runtime/state.h"

/* The first or last step that uses a buffer, and the tag that all its uses there share, or 0. */
typedef struct np_touch {
    int step;
    int tag;
} np_touch;

static inline bool np_may_overwrite(np_touch read, np_touch write)
{
    return read.step < write.step || (read.step == write.step && read.tag && read.tag == write.tag);
}

typedef struct np_plan_port {
    neap_spec spec;
    size_t bytes;   /* in a range, the most */
    np_touch touch; /* an input's last read, or an output's first write */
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

    const np_target *targets;
    int target_count;
    NP_LIST(np_partition) partitions; /* this and the next are empty for the CPU alone */
    struct np_traffic *traffic;

    struct np_plan_range *range;   /* of the shapes that it can be given, or NULL */
    struct np_plan_survey *survey; /* if it was made for a profile, or NULL */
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

#endif
