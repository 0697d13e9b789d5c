/* Runs in progress, in the background or in time slices. */
#ifndef NPL_JOBS_H
#define NPL_JOBS_H

#include "object.h"

typedef struct npl_job npl_job;

/* The user values of a job's object: its table of outputs, their names and its pipeline. */
enum { NPL_JOB_OUTPUTS = 1, NPL_JOB_NAMES, NPL_JOB_PIPELINE, NPL_JOB_VALUES = NPL_JOB_PIPELINE };

/* Methods of pipelines. */
int npl_start(lua_State *L);
int npl_begin(lua_State *L);

/* Whether a job that has the tensor is inside step, done or wait. */
bool npl_is_used_by_entered_job(const npl_module *m, const neap_tensor *tensor);

/* Cancels the jobs that have the tensor, and makes them let go of it. */
void npl_abandon_jobs(npl_module *m, const neap_tensor *tensor);

void npl_release_job(npl_job *job);

#endif
