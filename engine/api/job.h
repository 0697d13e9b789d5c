#ifndef NP_API_JOB_H
#define NP_API_JOB_H

#include "api/pipeline.h"
#include "runtime/cursor.h"
#include <neap/job.h>
#include <pthread.h>

struct neap_job {
    neap_pipeline *pipeline;
    const neap_context *context;
    neap_tensor **inputs, **outputs;
    size_t input_count, output_count;
    bool in_background;
    np_errand errand;
    atomic_bool cancelled;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    int holders; /* of this memory: the owner, calls in progress, and the errand while it is out */
    bool driven, errand_is_out, ended, released;
    pthread_t driver;
    np_cursor cursor;
    np_progress progress;
    int64_t background_ns;
    np_deadline overdue; /* the one that it was cancelled for, if any */
    neap_status status;
    neap_error error;
};

/* Sends a new job on its way, if it is for the background. */
void np_job_launch(neap_job *job);

/* The first lets go of the pipeline and the tensors. The memory may have to outlast them. */
void np_job_empty(neap_job *job);
void np_job_free(neap_job *job);

#endif
