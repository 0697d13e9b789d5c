#include "runtime/cursor.h"

#include "base/checked.h"
#include "base/float_mode.h"
#include "runtime/staging.h"
#include "runtime/traffic.h"

#include <inttypes.h>

void np_fault_report(np_fault *fault, const np_origin *origin, int64_t index, int64_t size)
{
    if (!atomic_exchange(&fault->raised, true)) {
        fault->origin = origin;
        fault->index = index;
        fault->size = size;
    }
}

/* The step at the cursor, or NULL for a copy. */
static const np_step *step_at(const np_cursor *c)
{
    size_t index = c->stage - c->plan->input_count;
    return index < c->plan->step_count ? &c->plan->steps[index] : NULL;
}

typedef struct stint {
    np_cursor *cursor;
    const np_step *step;
} stint;

static np_bookmark *open_bookmark(const np_cursor *c, int64_t index, int thread)
{
    np_bookmark *mark = &c->bookmarks[thread];
    *mark = (np_bookmark){c->turn, index, mark->task == index ? mark->paused_at : 0};
    return mark;
}

static void run_task(void *argument, int64_t index, int thread, bool continues)
{
    const stint *s = argument;
    np_cursor *c = s->cursor;
    s->step->run(s->step->state,
                 &(np_task){c->plan->slots, c->plan->scratch[thread], index, continues, &c->fault,
                            c->bookmarks ? open_bookmark(c, index, thread) : NULL, thread});
}

bool np_turn_is_over(const np_turn *turn)
{
    return (turn->stopped && atomic_load_explicit(turn->stopped, memory_order_relaxed)) ||
           np_clock() >= turn->until;
}

static bool is_due(void *argument)
{
    const np_turn *turn = ((const stint *)argument)->cursor->turn;
    return turn && np_turn_is_over(turn);
}

static bool is_unfinished(void *argument, int thread)
{
    const np_bookmark *marks = ((const stint *)argument)->cursor->bookmarks;
    return marks && marks[thread].paused_at != 0;
}

/* This and the next three return whether the step is done. */
static bool run_in_order(stint *s)
{
    np_cursor *c = s->cursor;
    while (c->task < s->step->task_count) {
        run_task(s, c->task, 0, c->task > 0);
        if (is_unfinished(s, 0) || (++c->task < s->step->task_count && is_due(s))) {
            return false;
        }
    }
    return true;
}

static bool run_shared(stint *s)
{
    np_cursor *c = s->cursor;
    np_work work = {run_task, s, 0, s->step->task_count, s->step->threads};
    if (!c->turn) {
        np_pool_run(c->context->pool, &work);
        return true;
    }
    for (; c->task < s->step->task_count; c->task = work.end) {
        work.first = c->task;
        work.end = c->task + np_least(s->step->task_count - c->task, NP_MOST_ROUND_TASKS);
        c->resumes = !np_pool_run_until(c->context->pool, &work,
                                        &(np_pause){is_due, is_unfinished, c->shares, c->resumes});
        if (c->resumes) {
            return false;
        }
        /* A thread may have a mark in a task that another has since done from its start. */
        for (int i = 0; c->bookmarks && i < work.threads; i++) {
            c->bookmarks[i].paused_at = 0;
        }
    }
    return true;
}

static bool run_step(np_cursor *c, const np_step *step)
{
    stint s = {c, step};
    return step->threads > 1 ? run_shared(&s) : run_in_order(&s);
}

/* The slot and the tensor of the input or output at the cursor, if they are apart. */
static bool is_staged(const np_cursor *c, np_staging *copy)
{
    const np_plan *plan = c->plan;
    bool inward = c->stage < plan->input_count;
    size_t port = inward ? c->stage : c->stage - plan->input_count - plan->step_count;
    neap_tensor *const *tensors = inward ? c->inputs : c->outputs;
    if (!tensors) {
        return false;
    }
    char *slot = plan->slots[inward ? port : plan->input_count + plan->param_count + port];
    *copy = (np_staging){tensors[port], slot, inward};
    return slot != copy->tensor->data;
}

static bool run_copy(np_cursor *c, np_staging *copy)
{
    np_step step = np_staging_step(copy, c->plan->threads);
    return run_step(c, &step);
}

static bool has_faulted(const np_cursor *c)
{
    return atomic_load_explicit(&c->fault.raised, memory_order_relaxed);
}

static np_progress advance(np_cursor *c)
{
    const np_plan *plan = c->plan;
    const size_t stage_count =
        plan->input_count + plan->step_count + (c->outputs ? plan->output_count : 0);
    if (!c->inputs && c->stage < plan->input_count) {
        c->stage = plan->input_count;
    }
    for (bool has_worked = false; c->stage < stage_count && !has_faulted(c); c->stage++) {
        const np_step *step = step_at(c);
        np_staging copy;
        if (!step && !is_staged(c, &copy)) {
            continue;
        }
        if (step && step->on_caller && c->turn && c->turn->in_background) {
            return NP_NEEDS_CALLER;
        }
        if ((has_worked && is_due(&(stint){c})) ||
            !(step ? run_step(c, step) : run_copy(c, &copy))) {
            return has_faulted(c) ? NP_FINISHED : NP_PAUSED;
        }
        if (step && c->step_ends) {
            c->step_ends[step - plan->steps] = np_clock();
        }
        has_worked = true;
        c->task = 0;
    }
    return NP_FINISHED;
}

np_progress np_cursor_advance(np_cursor *cursor, const np_turn *turn)
{
    np_float_mode mode = np_float_mode_enter(cursor->context->info.flush_denormals);
    cursor->turn = turn;
    np_progress progress = advance(cursor);
    np_float_mode_leave(mode);
    return progress;
}

neap_status np_cursor_status(const np_cursor *cursor)
{
    const np_fault *fault = &cursor->fault;
    if (!has_faulted(cursor) || fault->status != NEAP_OK) {
        return fault->status;
    }
    return neap_error_set(fault->error, NEAP_ERROR_RANGE, &fault->origin->site,
                          "%s: the index %" PRId64 " is out of range for a size of %" PRId64
                          "; indices count from 0",
                          fault->origin->operation, fault->index, fault->size);
}

neap_status np_cursor_overdue(const np_cursor *cursor, const np_deadline *deadline)
{
    const np_step *step = step_at(cursor);
    return np_deadline_error(deadline, step && step->origin ? &step->origin->site : NULL,
                             cursor->fault.error);
}

neap_status np_cursor_drain(np_cursor *cursor, const np_deadline *deadline)
{
    const neap_status status =
        np_cursor_advance(cursor, deadline->at ? &(np_turn){deadline->at} : NULL) == NP_FINISHED
            ? np_cursor_status(cursor)
            : np_cursor_overdue(cursor, deadline);
    if (status != NEAP_OK) {
        np_plan_settle(cursor->plan);
    }
    return status;
}
