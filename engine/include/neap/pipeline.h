/* A pipeline is a compiled graph with its own params, state, plans and arena.
 * Any thread may use it, one run at a time: a second at once gives NEAP_ERROR_BUSY. */
#ifndef NEAP_PIPELINE_H
#define NEAP_PIPELINE_H

#include <neap/graph.h>

typedef struct neap_pipeline neap_pipeline;
struct neap_advisory;

typedef struct neap_compile_options {
    size_t size;
    neap_context *context; /* the graph's */
    const char *device;    /* or several, separated by commas; this and the next two default to the
                              context's */
    neap_fusion fusion;
    int threads;        /* at most the context's */
    neap_switch replan; /* on; off makes it an error to need a plan beyond the first or prepared */

    /* Receives the primitives of each new plan as text, after lowering and after each pass. */
    void (*dump)(void *user, const char *pass, const char *text);
    void *dump_user;

    /* A run that takes longer raises over_budget. Runs then read the clock. 0 for no budget. */
    double budget_ms;

    /* Receives each new advisory once, just before a call that prepared or ended a run returns,
     * on its thread. It may use the pipeline. The advisory lasts for the call. Looking for
     * advisories allocates and takes time, so it happens ever more rarely as runs go on. */
    void (*on_advisory)(void *user, const struct neap_advisory *advisory);
    void *advisory_user;

    /* A run fails at the first node that makes a NaN or an infinity. */
    bool check_finite;

    /* Names of nodes whose values become further outputs, after the graph's own. */
    const char *const *taps;
    size_t tap_count;

    /* Called once on `advisory_user` when the pipeline is freed, unless creating it fails. */
    void (*advisory_release)(void *user);

    /* On; off makes it an error to plan a node that none of the devices can run. */
    neap_switch fallback;
} neap_compile_options;

typedef struct neap_stats {
    size_t size; /* set by the caller */
    uint64_t runs;
    uint64_t plans;       /* made so far */
    uint64_t steps;       /* of the latest plan in use */
    uint64_t jit_steps;   /* those of them that run generated code */
    uint64_t allocations; /* during the last run */
    uint64_t arena_bytes; /* with every thread's scratch */
    int threads;
    const char *isa;
    int64_t latency;       /* frames by which the outputs lag the inputs */
    const char *device;    /* as long as the pipeline */
    uint64_t device_steps; /* of `steps`, those that compute on a device */
    uint64_t device_bytes; /* of the arenas there */
    uint64_t waits;        /* for a device, in each run of the latest plan */
    uint64_t transfers;    /* between two memories, in its last run */
    uint64_t transferred_bytes;
} neap_stats;

/* Takes the graph as it is now. Later additions to it do not reach the pipeline. */
NEAP_API neap_status neap_pipeline_create(neap_graph *graph, const neap_compile_options *options,
                                          neap_pipeline **pipeline, neap_error *error);
NEAP_API neap_pipeline *neap_pipeline_retain(neap_pipeline *pipeline);
NEAP_API void neap_pipeline_release(neap_pipeline *pipeline);
NEAP_API neap_context *neap_pipeline_context(const neap_pipeline *pipeline);

/* Ports, and the names in them, last until the next successful reload. */
NEAP_API size_t neap_pipeline_port_count(const neap_pipeline *pipeline, neap_port_kind kind);
NEAP_API const neap_port *neap_pipeline_port(const neap_pipeline *pipeline, neap_port_kind kind,
                                             size_t index);

/* Resolves a name to its index. The error suggests a similar name. */
NEAP_API neap_status neap_pipeline_find(const neap_pipeline *pipeline, neap_port_kind kind,
                                        const char *name, size_t *index, neap_error *error);

/* Makes a plan for one spec per input, and keeps it for good. A run on such inputs into the
 * caller's outputs then allocates nothing. A spec without a type takes the first that
 * its input accepts. `outputs`, unless NULL, receives one spec per output. */
NEAP_API neap_status neap_pipeline_prepare(neap_pipeline *pipeline, const neap_spec *inputs,
                                           neap_spec *outputs, neap_error *error);

/* The same for every shape from `least` to `most`, axis by axis. Axes that the graph gives one name
 * change together. The types are those of `most`, and `outputs` are for its sizes. For the outputs
 * at another size, call neap_pipeline_prepare(), which then makes no plan. A range that the graph
 * cannot follow gives NEAP_ERROR_UNSUPPORTED. */
NEAP_API neap_status neap_pipeline_prepare_range(neap_pipeline *pipeline, const neap_spec *least,
                                                 const neap_spec *most, neap_spec *outputs,
                                                 neap_error *error);

/* Takes one tensor per input, and one place per output. A place that holds a tensor is filled; one
 * that holds NULL receives a new tensor, unless the run fails. An output may be the very buffer of
 * an input; any other overlap is an error. */
NEAP_API neap_status neap_pipeline_run(neap_pipeline *pipeline, neap_tensor *const *inputs,
                                       neap_tensor **outputs, neap_error *error);

/* Sets params from named arguments: tensors, numbers, or nested lists of numbers. One number fills
 * a param of any shape. It never blocks a run, and a run sees all of one call or none of it. */
NEAP_API neap_status neap_pipeline_set(neap_pipeline *pipeline, const neap_arg *args, size_t count,
                                       neap_error *error);

/* The same for one param, by its index. */
NEAP_API neap_status neap_pipeline_set_at(neap_pipeline *pipeline, size_t index,
                                          const neap_arg *arg, neap_error *error);

/* The calls from here on give NEAP_ERROR_BUSY during a run, and change nothing if they fail.
 * During a job, the stats, a state and a snapshot can be read. The state is as the job found it. */

/* Copies a declared state, by its index among NEAP_STATES, into the tensor at `value`, or into a
 * new one if that place holds NULL. One with named sizes has no shape, which is an error, until it
 * has been prepared, run, set or restored. */
NEAP_API neap_status neap_pipeline_state(neap_pipeline *pipeline, size_t index, neap_tensor **value,
                                         neap_error *error);

/* `value` is given as for a param. Unless it is one number, it also decides any named sizes. */
NEAP_API neap_status neap_pipeline_set_state(neap_pipeline *pipeline, size_t index,
                                             const neap_arg *value, neap_error *error);

/* Takes all state, that of operations too, back to its initial value. Params stay. */
NEAP_API neap_status neap_pipeline_reset(neap_pipeline *pipeline, neap_error *error);

/* Writes all state, but no params, as bytes that restore on any machine, and gives their `size`.
 * It allocates nothing. With NULL for `bytes` it gives a size that is enough until the next new
 * plan, restore or reload. Too small a `capacity` gives NEAP_ERROR_RANGE, and that size. */
NEAP_API neap_status neap_pipeline_snapshot(neap_pipeline *pipeline, void *bytes, size_t capacity,
                                            size_t *size, neap_error *error);

/* Bytes that are cut off, damaged or from another graph give NEAP_ERROR_FORMAT. */
NEAP_API neap_status neap_pipeline_restore(neap_pipeline *pipeline, const void *bytes, size_t size,
                                           neap_error *error);

/* Goes on with another graph. It keeps the state and params whose name, type and shape are
 * unchanged, and prepares again what was prepared. Indices may change, so find them again. Other
 * threads may call neap_pipeline_set() and neap_pipeline_find() meanwhile. */
NEAP_API neap_status neap_pipeline_reload(neap_pipeline *pipeline, neap_graph *graph,
                                          neap_error *error);

NEAP_API neap_status neap_pipeline_stats(neap_pipeline *pipeline, neap_stats *stats,
                                         neap_error *error);

#endif
