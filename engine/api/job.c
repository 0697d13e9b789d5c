/* One thread at a time drives a job's cursor, and does so outside the lock. */
#define _POSIX_C_SOURCE 200809L
#include "api/job.h"

#include <time.h>

/* After this long, a job in the background makes way for one that waits for its thread. */
#define BACKGROUND_TURN_MS 2.0

static void lock(neap_job *job)
{
    pthread_mutex_lock(&job->lock);
    job->holders++;
}

static void end(neap_job *job)
{
    if (job->overdue.at) {
        job->status = np_cursor_overdue(&job->cursor, &job->overdue);
    } else if (job->cancelled) {
        job->status =
            neap_error_set(&job->error, NEAP_ERROR_CANCELLED, NULL, "the job was cancelled");
    } else {
        job->status = np_cursor_status(&job->cursor);
    }
    np_pipeline_dismiss_onlookers(job->pipeline);
    np_run_finish(job->pipeline, job->outputs, job->status);
    np_pipeline_leave(job->pipeline);
    job->ended = true;
}

/* Also finishes a release, which has to wait if it came from the job's own callback. */
static void unlock(neap_job *job)
{
    if (job->released && !job->driven) {
        job->released = false;
        if (!job->ended) {
            end(job);
        }
        pthread_mutex_unlock(&job->lock);
        np_job_empty(job);
        pthread_mutex_lock(&job->lock);
        job->holders--;
    }
    bool is_last = --job->holders == 0;
    pthread_mutex_unlock(&job->lock);
    if (is_last) {
        np_job_free(job);
    }
}

static void drive(neap_job *job, int64_t until, bool in_background)
{
    job->driven = true;
    job->driver = pthread_self();
    pthread_mutex_unlock(&job->lock);
    np_progress progress =
        np_cursor_advance(&job->cursor, &(np_turn){until, &job->cancelled, in_background});
    pthread_mutex_lock(&job->lock);
    job->progress = progress;
    job->driven = false;
    pthread_cond_broadcast(&job->changed);
}

static bool is_in_own_callback(const neap_job *job)
{
    return job->driven && pthread_equal(job->driver, pthread_self());
}

static bool awaits_work(const neap_job *job)
{
    return !job->ended && !job->driven && !job->cancelled && job->progress == NP_PAUSED;
}

/* Returns whether the caller must now send the errand. */
static bool claim_errand(neap_job *job)
{
    bool sends = job->in_background && !job->errand_is_out && awaits_work(job);
    job->errand_is_out |= sends;
    job->holders += sends;
    return sends;
}

static void give_up(neap_job *job, np_deadline deadline)
{
    if (!atomic_exchange(&job->cancelled, true)) {
        job->overdue = deadline;
    }
}

static void drive_in_background(neap_job *job)
{
    const double limit_ms = job->context->info.time_limit_ms;
    int64_t start = np_clock();
    np_deadline deadline = np_deadline_in(limit_ms);
    int64_t until = np_clock_after(BACKGROUND_TURN_MS);
    drive(job, deadline.at ? np_least(until, deadline.at - job->background_ns) : until, true);
    job->background_ns += np_clock() - start;
    if (deadline.at && job->background_ns >= deadline.at - start && job->progress == NP_PAUSED) {
        give_up(job, deadline);
    }
}

static void run_errand(void *argument)
{
    neap_job *job = argument;
    pthread_mutex_lock(&job->lock);
    job->errand_is_out = false;
    pthread_cond_broadcast(&job->changed);
    while (awaits_work(job)) {
        drive_in_background(job);
        /* Only the context's own threads are ever crowded, and they run nothing at once. */
        if (np_background_is_crowded(job->context->background) && claim_errand(job)) {
            np_background_send(job->context->background, &job->errand);
            break;
        }
    }
    unlock(job);
}

void np_job_launch(neap_job *job)
{
    job->errand = (np_errand){run_errand, job};
    if (claim_errand(job)) {
        np_background_send(job->context->background, &job->errand);
    }
}

static void await_driver(neap_job *job, int64_t until)
{
    const int64_t second = 1000000000;
    pthread_cond_timedwait(&job->changed, &job->lock,
                           &(struct timespec){until / second, until % second});
}

static void cancel(neap_job *job)
{
    if (job->ended) {
        return;
    }
    job->cancelled = true;
    if (is_in_own_callback(job)) {
        return;
    }
    while (job->driven) {
        pthread_cond_wait(&job->changed, &job->lock);
    }
    if (!job->ended) {
        end(job);
    }
}

/* Works or waits until then. With `only_callbacks` it leaves all other work undone. */
static void see_to(neap_job *job, int64_t until, bool only_callbacks)
{
    for (bool may_begin = true; !job->ended; may_begin = false) {
        if (job->cancelled) {
            cancel(job);
        } else if (!job->driven && job->progress == NP_FINISHED) {
            end(job);
        } else if (!may_begin && np_clock() >= until) {
            return;
        } else if (job->driven && !only_callbacks) {
            await_driver(job, until);
        } else if (!job->driven && (!only_callbacks || job->progress == NP_NEEDS_CALLER)) {
            drive(job, until, false);
        }
    }
}

static neap_status attend(neap_job *job, int64_t until, bool only_callbacks, bool *ended,
                          neap_error *error)
{
    bool unwanted;
    ended = ended ? ended : &unwanted;
    *ended = false;
    if (!job) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the job is NULL");
    }
    lock(job);
    if (is_in_own_callback(job)) {
        unlock(job);
        return neap_error_set(error, NEAP_ERROR_BUSY, NULL,
                              "a job cannot be stepped or awaited from its own callback");
    }
    const np_deadline deadline = np_context_deadline(job->context);
    const bool is_limited = deadline.at && deadline.at < until;
    see_to(job, is_limited ? deadline.at : until, only_callbacks);
    if (is_limited && !job->ended) {
        give_up(job, deadline);
        cancel(job);
    }
    *ended = job->ended;
    const neap_status status = job->status;
    if (status != NEAP_OK && error) {
        *error = job->error;
    }
    const bool sends = claim_errand(job);
    np_background *background = job->context->background;
    neap_pipeline *held =
        job->ended && !job->released ? np_pipeline_hold_for_news(job->pipeline) : NULL;
    unlock(job);
    if (sends) {
        np_background_send(background, &job->errand);
    }
    np_pipeline_tell_news(held, status);
    return status;
}

neap_status neap_job_step(neap_job *job, double milliseconds, bool *ended, neap_error *error)
{
    if (!(milliseconds >= 0)) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "a step must last 0 milliseconds or more");
    }
    return attend(job, np_clock_after(milliseconds), false, ended, error);
}

neap_status neap_job_done(neap_job *job, bool *ended, neap_error *error)
{
    return attend(job, 0, true, ended, error);
}

neap_status neap_job_wait(neap_job *job, neap_error *error)
{
    return attend(job, INT64_MAX, false, NULL, error);
}

void neap_job_cancel(neap_job *job)
{
    if (job) {
        lock(job);
        cancel(job);
        unlock(job);
    }
}

neap_tensor *neap_job_output(neap_job *job, size_t index)
{
    if (!job || index >= job->output_count) {
        return NULL;
    }
    lock(job);
    neap_tensor *output = job->ended && job->status == NEAP_OK ? job->outputs[index] : NULL;
    unlock(job);
    return output;
}

/* So that the job's memory goes with its release. A host's task may come any time, or never. */
static void call_in_errand(neap_job *job)
{
    np_background *background = job->context->background;
    if (!job->errand_is_out || np_background_is_hosted(background)) {
        return;
    }
    if (np_background_recall(background, &job->errand)) {
        job->errand_is_out = false;
        job->holders--;
    }
    while (job->errand_is_out) {
        pthread_cond_wait(&job->changed, &job->lock);
    }
}

void neap_job_release(neap_job *job)
{
    if (job) {
        lock(job);
        cancel(job);
        call_in_errand(job);
        job->released = true;
        unlock(job);
    }
}
