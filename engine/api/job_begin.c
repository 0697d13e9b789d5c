/* Making and freeing jobs. */
#define _POSIX_C_SOURCE 200809L
#include "api/job.h"

#include <string.h>
#include <time.h>

void np_job_empty(neap_job *job)
{
    for (size_t i = 0; i < job->input_count + job->output_count; i++) {
        neap_tensor_release(job->inputs[i]);
    }
    neap_pipeline_release(job->pipeline);
}

void np_job_free(neap_job *job)
{
    pthread_cond_destroy(&job->changed);
    pthread_mutex_destroy(&job->lock);
    neap_free(job);
}

/* In one block, with its threads' records and its tensors after it. */
static neap_status create(neap_pipeline *p, neap_tensor *const *inputs, neap_tensor *const *outputs,
                          neap_job **made, neap_error *error)
{
    const size_t input_count = p->recipe.ports[NEAP_INPUTS].count;
    const size_t output_count = p->recipe.ports[NEAP_OUTPUTS].count;
    const size_t bytes = sizeof(neap_job) +
                         (size_t)p->recipe.threads * (sizeof(np_share) + sizeof(np_bookmark)) +
                         (input_count + output_count) * sizeof(neap_tensor *);
    void *memory;
    neap_status status = np_heap_allocate(p->recipe.context->heap, bytes, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_job *job = *made = memset(memory, 0, bytes);
    job->pipeline = neap_pipeline_retain(p);
    job->context = p->recipe.context;
    job->cursor.shares = (np_share *)(job + 1);
    job->cursor.bookmarks = (np_bookmark *)(job->cursor.shares + p->recipe.threads);
    job->inputs = (neap_tensor **)(job->cursor.bookmarks + p->recipe.threads);
    job->outputs = job->inputs + input_count;
    job->input_count = input_count;
    job->output_count = output_count;
    for (size_t i = 0; inputs && i < input_count; i++) {
        job->inputs[i] = neap_tensor_retain(inputs[i]);
    }
    for (size_t i = 0; outputs && i < output_count; i++) {
        job->outputs[i] = neap_tensor_retain(outputs[i]);
    }
    job->holders = 1;
    pthread_mutex_init(&job->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&job->changed, &attributes);
    pthread_condattr_destroy(&attributes);
    return NEAP_OK;
}

static neap_status begin(neap_pipeline *p, neap_tensor *const *inputs, neap_tensor *const *outputs,
                         bool in_background, neap_job **made, neap_error *error)
{
    if (!p || !made) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "a job needs a pipeline and a place for itself");
    }
    *made = NULL;
    neap_status status = np_pipeline_enter(p, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_job *job = NULL;
    status = in_background ? np_background_start(p->recipe.context->background, error) : NEAP_OK;
    status = status ? status : create(p, inputs, outputs, &job, error);
    status = status ? status : np_run_begin(p, job->inputs, job->outputs, error);
    if (status != NEAP_OK) {
        np_pipeline_leave(p);
        if (job) {
            np_job_empty(job);
            np_job_free(job);
        }
        return status;
    }
    job->cursor = (np_cursor){
        p->plans,           job->context,         job->inputs, job->outputs, {.error = &job->error},
        job->cursor.shares, job->cursor.bookmarks};
    job->in_background = in_background;
    *made = job;
    np_pipeline_admit_onlookers(p);
    np_job_launch(job);
    return NEAP_OK;
}

neap_status neap_pipeline_start(neap_pipeline *pipeline, neap_tensor *const *inputs,
                                neap_tensor *const *outputs, neap_job **job, neap_error *error)
{
    return begin(pipeline, inputs, outputs, true, job, error);
}

neap_status neap_pipeline_begin(neap_pipeline *pipeline, neap_tensor *const *inputs,
                                neap_tensor *const *outputs, neap_job **job, neap_error *error)
{
    return begin(pipeline, inputs, outputs, false, job, error);
}
