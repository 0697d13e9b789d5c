/* Costs come from trials: plans of their own, timed on buffers of their own. */
#ifndef NP_ADVICE_TRIAL_H
#define NP_ADVICE_TRIAL_H

#include "advice/variant.h"

typedef struct np_trial {
    const np_recipe *before, *after; /* from np_variant(); `after` may be NULL */

    /* Picks steps of `before` to time by themselves. It may be NULL. */
    bool (*selects)(const np_step *step, const void *about);
    const void *about;
} np_trial;

/* In microseconds per run. Where a trial cannot run, they come from the steps' own estimates. */
typedef struct np_outcome {
    double whole, selected;
    double saved; /* by `after`; half of `selected`, or of all, if that cannot be planned */
} np_outcome;

/* It needs the adviser's plan. */
np_outcome np_try(np_adviser *a, const np_trial *trial);

/* How many steps the variant's plan has of those that `counts` picks, or -1 if it has none. */
int64_t np_count_steps(np_adviser *a, const np_recipe *variant,
                       bool (*counts)(const np_step *step));

/* A rough time, from the step's own estimate. */
double np_step_us(const neap_context *context, const np_step *step);

/* Times one or two pieces of work turn about, and gives each one's typical time. */
typedef struct np_timed {
    void (*work)(void *argument);
    void *argument;
    bool is_shared; /* among threads, whose uneven turns are part of its time */
    double us;
} np_timed;

void np_time(const np_adviser *a, np_timed *pieces, int count);

#endif
