/* A job is a run in progress: in the background, or advanced in time slices.
 *
 * It retains its pipeline and tensors. Leave the tensors' contents alone until it has ended. It
 * ends inside the call to step, done, wait or cancel that first says so: only then does the state
 * change, and until then the pipeline is busy. Any thread may use a job, also several at once. */
#ifndef NEAP_JOB_H
#define NEAP_JOB_H

#include <neap/pipeline.h>

typedef struct neap_job neap_job;

/* Both check and plan as neap_pipeline_run() does, and take the params as they are now. `outputs`
 * may be NULL, or hold NULLs, for new tensors. A job from `start` runs in the background, and one
 * from `begin` only inside neap_job_step() and neap_job_wait(). */
NEAP_API neap_status neap_pipeline_start(neap_pipeline *pipeline, neap_tensor *const *inputs,
                                         neap_tensor *const *outputs, neap_job **job,
                                         neap_error *error);
NEAP_API neap_status neap_pipeline_begin(neap_pipeline *pipeline, neap_tensor *const *inputs,
                                         neap_tensor *const *outputs, neap_job **job,
                                         neap_error *error);

/* The next three give a failed or cancelled job's error, each time. `ended` may be NULL, and is
 * true for such a job too. From one of the job's own callbacks they give NEAP_ERROR_BUSY. */

/* Works on the job, or waits for the background, for about this long. It overruns by at most one
 * tile of work, callbacks aside, and a job from `begin` gets at least one tile further. */
NEAP_API neap_status neap_job_step(neap_job *job, double milliseconds, bool *ended,
                                   neap_error *error);

/* Does not wait, but runs a callback that a background job has left for this thread. */
NEAP_API neap_status neap_job_done(neap_job *job, bool *ended, neap_error *error);

/* Returns once the job has ended, and does the work itself if no other thread does. */
NEAP_API neap_status neap_job_wait(neap_job *job, neap_error *error);

/* Ends the job with NEAP_ERROR_CANCELLED, unless it has ended, after waiting for the tile or the
 * callback in progress. From one of the job's own callbacks, it takes effect after that one. */
NEAP_API void neap_job_cancel(neap_job *job);

/* An output of a job that has ended well; otherwise NULL. Retain it to keep it beyond the job. */
NEAP_API neap_tensor *neap_job_output(neap_job *job, size_t index);

/* Cancels a job that has not ended. */
NEAP_API void neap_job_release(neap_job *job);

#endif
