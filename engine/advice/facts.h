/* What runs record about themselves. Recording allocates nothing, and reads no clock itself. */
#ifndef NP_ADVICE_FACTS_H
#define NP_ADVICE_FACTS_H

#include "compile/compile.h"

enum { NP_HOT_RUNS = 8, NP_SAMPLE_SIZE = 16, NP_SLOWEST_STEPS = 3, NP_TIMED_CALLBACKS = 16 };

/* The runs in which something happened. They count from 1. */
typedef struct np_tally {
    uint64_t count, latest;
} np_tally;

/* A few elements from all over a buffer. */
typedef struct np_sample {
    neap_type type;
    int count, denormals;
    uint64_t elements[NP_SAMPLE_SIZE];
} np_sample;

/* What was seen in the buffer of a port, or in a node's state. */
typedef struct np_contents_facts {
    np_sample latest;
    np_sample typical;  /* the latest with denormals, if there was one */
    uint64_t changed;   /* the latest run that found it changed */
    np_tally denormals; /* a sample stands for all the runs since the one before */
} np_contents_facts;

typedef struct np_port_facts {
    np_contents_facts contents;
    uintptr_t tensor, data; /* of an input in the latest run; of an output in `marked` */
    uint64_t version;
    bool is_read; /* someone may have read a buffer that was given for this output */

    np_tally replans; /* that a change of this input or param forced on a run */
    int64_t replan_ns;
    bool by_value;         /* the last time, it was the value that changed and not the shape */
    bool changed_kind;     /* its type or rank has changed */
    neap_spec least, most; /* of the shapes that runs have planned for */

    np_tally allocations; /* of this output */
    uint64_t allocated_bytes;
    uint64_t marked; /* the allocation whose address is looked out for */
    uint64_t cycle;  /* the allocations until an address came back, or 0 */

    np_tally copies; /* of a buffer that kernels cannot use as it is; the latest is described */
    neap_spec copied;
    int64_t strides[NEAP_MAX_RANK];
    bool is_contiguous;
} np_port_facts;

typedef struct np_slow_step {
    np_origin origin;
    int64_t ns;
} np_slow_step;

/* Runs that passed the budget, and how the latest of them spent its time. */
typedef struct np_overruns {
    np_tally tally;
    int64_t excess_ns;
    int64_t ns, setup_ns;
    bool planned;
    np_slow_step slowest[NP_SLOWEST_STEPS];
} np_overruns;

typedef struct np_facts {
    uint64_t runs;
    uint64_t plans;
    uint64_t last_allocations;
    uint64_t earlier_runs; /* of them, those before the latest reload */
    uint64_t sampled_run;
    bool has_news;                       /* the advisories may have changed */
    np_port_facts *ports[NP_PORT_KINDS]; /* by neap_port_kind */
    np_contents_facts *keepers;
    np_overruns overruns;
    int64_t allocating_ns; /* a running mean of the sampled runs that allocated an output; or 0 */
    struct {
        const np_origin *origin;
        int64_t ns;
    } callbacks[NP_TIMED_CALLBACKS];
} np_facts;

/* It raises on the region's trap. */
void np_facts_init(np_facts *facts, const np_recipe *recipe, np_region *region);

/* The runs that the facts are about. */
static inline uint64_t np_facts_runs(const np_facts *facts)
{
    return facts->runs - facts->earlier_runs;
}

/* These are for the run in progress. A buffer is the caller's own, for an input or output. */
void np_note_buffer(np_facts *facts, neap_port_kind kind, size_t port, const neap_tensor *buffer);
void np_note_allocation(np_facts *facts, size_t output, const neap_tensor *tensor);
void np_note_shapes(np_facts *facts, const neap_spec *inputs, size_t count);
void np_note_replan(np_facts *facts, np_port_facts *cause, bool by_value, int64_t ns);

/* `step_ends` may be NULL. All are readings of np_clock(). */
typedef struct np_run_times {
    int64_t start, bound, end;
    const int64_t *step_ends;
    bool planned;
} np_run_times;

void np_note_overrun(np_facts *facts, const np_plan *plan, const np_run_times *times,
                     int64_t budget_ns);

void np_note_allocating_run(np_facts *facts, const np_run_times *times);

/* A trial may not call the host, so the sampled runs of a plan that does are timed. */
bool np_step_calls_host(const np_step *step);
bool np_run_is_sampled(const np_facts *facts);
void np_note_callbacks(np_facts *facts, const np_plan *plan, const np_run_times *times);

/* Counts the run, which has succeeded, and has not committed its state yet. */
void np_note_run(np_facts *facts, const np_recipe *recipe, const np_plan *plan);

#endif
