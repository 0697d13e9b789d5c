/* A run in progress: a cursor over the copies into staging, the plan's tasks, and the copies back.
 */
#ifndef NP_RUNTIME_CURSOR_H
#define NP_RUNTIME_CURSOR_H

#include "runtime/plan.h"

typedef enum np_progress {
    NP_PAUSED,
    NP_NEEDS_CALLER, /* the next step may not run in the background */
    NP_FINISHED      /* or failed */
} np_progress;

/* When one turn of work ends. It runs at least one task first. */
typedef struct np_turn {
    int64_t until;              /* by np_clock() */
    const atomic_bool *stopped; /* may be NULL */
    bool in_background;
} np_turn;

/* Fill in the first fields once the plan's slots are set, and leave the rest at zero. */
typedef struct np_cursor {
    const np_plan *plan;
    const neap_context *context;
    neap_tensor *const *inputs, *const *outputs; /* NULL where no slot is staged */
    np_fault fault;                              /* only its `error` */
    np_share *shares;       /* one per thread of the plan; NULL if it never goes on after a pause */
    np_bookmark *bookmarks; /* likewise */
    int64_t *step_ends;     /* receives np_clock() as each step ends; may be NULL */

    size_t stage; /* counts the inputs, the steps and the outputs */
    int64_t task;
    bool resumes; /* from `shares` */
    const np_turn *turn;
} np_cursor;

/* As an initialiser would. For that GCC emits a string instruction, which a tiny run feels. */
static inline void np_cursor_start(np_cursor *c, const np_plan *plan, const neap_context *context,
                                   neap_error *error)
{
    c->plan = plan;
    c->context = context;
    c->inputs = c->outputs = NULL;
    c->fault = (np_fault){.error = error};
    c->shares = NULL;
    c->bookmarks = NULL;
    c->step_ends = NULL;
    c->stage = 0;
    c->task = 0;
    c->resumes = false;
    c->turn = NULL;
}

/* Without a turn it never pauses, and never reads the clock. */
np_progress np_cursor_advance(np_cursor *cursor, const np_turn *turn);

/* For a finished cursor. A failure fills the fault's `error`. */
neap_status np_cursor_status(const np_cursor *cursor);

/* Fails an unfinished cursor for its deadline, at the node that it has reached. */
neap_status np_cursor_overdue(const np_cursor *cursor, const np_deadline *deadline);

/* Advances to the end, or fails at the deadline. */
neap_status np_cursor_drain(np_cursor *cursor, const np_deadline *deadline);

#endif
