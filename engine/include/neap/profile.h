/* Profiles: a plan's steps, times, memory and graph, and this machine's limits to hold them to.
 * A profile owns all that it points to, outlives its pipeline, and has no NULL text. */
#ifndef NEAP_PROFILE_H
#define NEAP_PROFILE_H

#include <neap/pipeline.h>

/* No step, node or other index. */
#define NEAP_NO_INDEX SIZE_MAX

typedef struct neap_indices {
    const size_t *items;
    size_t count;
} neap_indices;

typedef enum neap_memory_level {
    NEAP_LEVEL_L1 = 0,
    NEAP_LEVEL_L2 = 1,
    NEAP_LEVEL_L3 = 2,
    NEAP_LEVEL_MEMORY = 3
} neap_memory_level;

/* What one thread can do at best, with the context's instruction set. */
typedef struct neap_machine {
    size_t size;                   /* set by the caller */
    double operations_per_us;      /* in f32; a multiply-add is two */
    double int8_operations_per_us; /* likewise, in a product of 8-bit integers */
    double bytes_per_us[4];        /* read and written, by neap_memory_level; 0 if not measured */
    uint64_t cache_bytes[3];
} neap_machine;

/* The first call on a context measures, which takes some tenths of a second, and 128 MiB. */
NEAP_API neap_status neap_context_machine(neap_context *context, neap_machine *machine,
                                          neap_error *error);

typedef struct neap_profile_options {
    size_t size;

    /* One per input. Without them, seeded data stands in, in the shapes of the latest run or
     * preparation, or else in those that the graph declares. */
    neap_tensor *const *inputs;
    int runs; /* to time, up to 10,000; by default as many as fit 50 ms, from 3 to 101 */
} neap_profile_options;

/* A copy to or from a caller's strided tensor is no step. */
typedef struct neap_profile_step {
    neap_indices nodes; /* in the graph's order */
    size_t main_node;   /* the one to name it after; may be NEAP_NO_INDEX */
    const char *kernel; /* "map", "row", "band", "winograd", "callback", ... */
    const char *isa;    /* "scalar" for a generic kernel, "host" for a callback */
    const char *slow;   /* why the kernel is a generic one, or "" */
    bool jit;           /* it runs generated code */
    int threads;
    int64_t tasks;
    double time_us;  /* the median */
    double start_us; /* this and the next are in the timeline's run */
    double end_us;
    uint64_t bytes;      /* read and written, each once */
    uint64_t operations; /* of arithmetic; 0 where it is not known, as for a callback */

    /* The limit that it comes nearest to, "arithmetic" or "bandwidth", and the share of it reached,
     * from 0 to 1. For a callback they are "" and 0. */
    const char *bound;
    double share;
    const char *level; /* that its data fits: "L1", "L2", "L3" or "memory" */

    /* Why it is not one step with `neighbour`: the first step to read its results, or else the next
     * one. The last step has NEAP_NO_INDEX and "". docs/profiling.md lists the codes. */
    size_t neighbour;
    const char *unfused_code;
    const char *unfused; /* in words */

    neap_indices reads; /* the earlier steps whose results it reads */
} neap_profile_step;

typedef struct neap_profile_edge {
    size_t node, result;
} neap_profile_edge;

typedef struct neap_profile_node {
    const char *name;      /* "" if it has none */
    const char *operation; /* or "input", "param", "state", "constant", "dimension" */
    const char *file;
    int line;

    /* "source": it is no operation. "computed": in `steps`. "view": other steps read through it.
     * "folded": computed while planning, or absorbed by another node. "shared": an equal node does
     * its work. "dead": nothing needs it. */
    const char *fate;
    neap_indices steps;
    const neap_profile_edge *operands; /* each from an earlier node */
    size_t operand_count;
    const neap_spec *results; /* in this plan; without a type in a node that was never lowered */
    size_t result_count;
    const char *label; /* the last that was given to a result, to tap it by; or "" */
} neap_profile_node;

/* An output, or what replaces a state. */
typedef struct neap_profile_output {
    const char *name;
    neap_profile_edge value;
    size_t state; /* the node of that state, or NEAP_NO_INDEX for an output */
} neap_profile_output;

/* Tasks of one step that one thread ran, one after another. Thread 0 is the caller's. */
typedef struct neap_profile_span {
    size_t step;
    int thread;
    int64_t tasks;
    double start_us, end_us;
} neap_profile_span;

/* A part of the arena. One that is written over its operand shares a step with it. */
typedef struct neap_profile_buffer {
    uint64_t offset, bytes;
    size_t first_step, last_step;
    size_t node; /* whose value it holds; may be NEAP_NO_INDEX */
} neap_profile_buffer;

typedef struct neap_profile {
    const char *data; /* that it ran on: "given" or "seeded" */
    const char *isa;
    int threads; /* the most that a step uses */
    int runs;
    double time_us;              /* the sum of the steps' */
    uint64_t arena_bytes;        /* with every thread's scratch */
    uint64_t scratch_bytes;      /* at the arena's end */
    const neap_machine *machine; /* with 0 for the limits that nothing has needed yet */
    size_t step_count, node_count, output_count, span_count, buffer_count;
} neap_profile;

/* Runs a copy of the plan, on a copy of the state and into outputs of its own, so the pipeline and
 * its stats stay as they are. The host's callback operations are called as in any run. It gives
 * NEAP_ERROR_BUSY during a run or a job. */
NEAP_API neap_status neap_pipeline_profile(neap_pipeline *pipeline,
                                           const neap_profile_options *options,
                                           neap_profile **profile, neap_error *error);
NEAP_API void neap_profile_release(neap_profile *profile);

/* Each gives NULL past the last. Steps are in the order in which they run, and spans by step. */
NEAP_API const neap_profile_step *neap_profile_step_at(const neap_profile *profile, size_t index);
NEAP_API const neap_profile_node *neap_profile_node_at(const neap_profile *profile, size_t index);
NEAP_API const neap_profile_output *neap_profile_output_at(const neap_profile *profile,
                                                           size_t index);
NEAP_API const neap_profile_span *neap_profile_span_at(const neap_profile *profile, size_t index);
NEAP_API const neap_profile_buffer *neap_profile_buffer_at(const neap_profile *profile,
                                                           size_t index);

#endif
