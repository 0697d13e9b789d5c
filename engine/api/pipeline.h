#ifndef NP_API_PIPELINE_H
#define NP_API_PIPELINE_H

#include "advice/advice.h"
#include "api/cells.h"
#include "api/devices.h"
#include "runtime/params.h"
#include <neap/pipeline.h>

/* The shapes that a call has prepared, one spec per input. */
typedef struct np_preparation {
    neap_spec *least, *most;
} np_preparation;

#define NP_UNBOUNDED INT64_MAX

typedef struct np_staging_room {
    char *memory;
    size_t bytes;
} np_staging_room;

struct neap_pipeline {
    atomic_int references;
    atomic_flag busy; /* guards everything below but the params */
    atomic_int visitors;
    atomic_int onlookers; /* calls that read beside a job */
    bool is_doomed;       /* released by a callback of the call in progress */
    neap_context *context;
    neap_compile_options options;
    char device_names[NP_DEVICE_NAMES_TEXT];
    np_advice_memory advice;

    /* A reload replaces everything from here on. */
    neap_graph *graph;
    np_region region;
    np_recipe recipe;
    uint64_t digest;
    np_params params;
    np_cells cells;
    np_plan *plans; /* the latest in use first */
    char *arena;
    size_t arena_bytes;
    np_staging_room *staging; /* per input, and then per output */
    bool is_staged;           /* some slot of the run in progress is */
    bool uses_devices;        /* its plan or one of its tensors does */
    np_facts facts;
    np_silence_list silences; /* this and the next are the graph's, as they were */
    np_label_list labels;
    bool calls_host;    /* in some plan */
    int64_t *step_ends; /* for that or a budget: room to time each step */
    size_t step_room;
    bool *is_new;          /* per output: allocated by this run */
    bool *is_lone;         /* per output: known to overlap no other port of this run */
    np_tensor_span *spans; /* per input and output: room to find that out */
    neap_spec *specs;      /* per input: room to ask for a plan */
    np_preparation wanted; /* the same for a range */
    NP_LIST(np_preparation) preparations;
};

/* Claims the pipeline for one call, or says that it is running. */
neap_status np_pipeline_enter(neap_pipeline *pipeline, neap_error *error);
void np_pipeline_leave(neap_pipeline *pipeline);

/* These two surround a call that may give on_advisory cause, outside the pipeline's claim. The
 * first gives NULL if there is no such callback, and the second takes that too. */
neap_pipeline *np_pipeline_hold_for_news(neap_pipeline *pipeline);
void np_pipeline_tell_news(neap_pipeline *held, neap_status status);

/* The same for a call that only reads the counters or the live state, which may come during a job.
 */
neap_status np_pipeline_look(neap_pipeline *pipeline, bool *is_beside_job, neap_error *error);
void np_pipeline_end_look(neap_pipeline *pipeline, bool is_beside_job);

/* A job lets such calls in between the halves of its run. The second waits for those under way. */
void np_pipeline_admit_onlookers(neap_pipeline *pipeline);
void np_pipeline_dismiss_onlookers(neap_pipeline *pipeline);

/* Holds off a reload while a thread that has not entered reads the ports. */
void np_pipeline_visit(neap_pipeline *pipeline);
void np_pipeline_end_visit(neap_pipeline *pipeline);

/* Converts what was given for a param or state. It may have written some of it when it fails. */
neap_status np_port_store(const neap_port *port, const neap_spec *wanted, char *elements,
                          const neap_arg *arg, neap_error *error);

/* Gives the axes of one name the sizes that all of them allow. */
neap_status np_narrow_by_names(const np_port_list *inputs, neap_spec *least, neap_spec *most,
                               neap_error *error);

/* The two halves of a run, for a caller that has entered the pipeline, and keeps it and the tensors
 * until the second. The first readies `plans` for a job, and undoes itself if it fails. Otherwise
 * the second must follow: with NEAP_OK it delivers the outputs and commits the state, and with any
 * other status it releases the new outputs and leaves the state as it was. Between
 * them, the caller copies to and from each slot that is not its tensor's `data`. */
neap_status np_run_begin(neap_pipeline *pipeline, neap_tensor *const *inputs, neap_tensor **outputs,
                         neap_error *error);
void np_run_finish(neap_pipeline *pipeline, neap_tensor **outputs, neap_status status);

/* Puts first, bound to the arena, the plan for these inputs. Without them it is the plan for
 * `specs`, and is kept for good. */
neap_status np_pipeline_select(neap_pipeline *pipeline, neap_tensor *const *inputs,
                               const char *params, neap_error *error);

/* neap_pipeline_prepare_range() for a caller that has entered the pipeline. */
neap_status np_pipeline_prepare(neap_pipeline *pipeline, const neap_spec *least,
                                const neap_spec *most, neap_error *error);

/* Whether one call has prepared all of these shapes. */
bool np_pipeline_has_prepared(const neap_pipeline *pipeline, const neap_spec *least,
                              const neap_spec *most);

/* The one plan that takes both sets of shapes, or NULL. */
np_plan *np_pipeline_find_plan(const neap_pipeline *pipeline, const neap_spec *least,
                               const neap_spec *most, const char *params);

/* Makes a plan, gives it its memory and threads, and puts it first. */
neap_status np_pipeline_add_plan(neap_pipeline *pipeline, const np_plan_request *request,
                                 neap_error *error);
void np_pipeline_drop_plan(neap_pipeline *pipeline, np_plan *plan);

/* Makes the plans for every shape in `wanted`, and keeps them for good. They count as one. */
neap_status np_pipeline_cover(neap_pipeline *pipeline, neap_error *error);

/* Makes sure of that much room at `staging[port]`; or for all that a plan may come to need. */
neap_status np_pipeline_stage(neap_pipeline *pipeline, size_t port, size_t bytes,
                              neap_error *error);
neap_status np_pipeline_reserve_staging(neap_pipeline *pipeline, const np_plan *plan,
                                        neap_error *error);

#endif
