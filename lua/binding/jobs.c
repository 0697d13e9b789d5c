#include "jobs.h"
#include "advisories.h"
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "ports.h"
#include <neap/job.h>
#include <string.h>

struct npl_job {
    npl_link link;
    neap_job *handle; /* NULL once its outputs are in their table, or it is abandoned */
    bool is_abandoned;
    int entries;
    size_t output_count;
    size_t tensor_count;
    neap_tensor *tensors[]; /* the outputs that were given, and then the inputs */
};

static void let_go(npl_job *job)
{
    if (job->handle) {
        npl_link_remove(&job->link);
        neap_job_release(job->handle);
        job->handle = NULL;
    }
}

void npl_release_job(npl_job *job)
{
    let_go(job);
    neap_free(job);
}

static bool uses(const npl_job *job, const neap_tensor *tensor)
{
    for (size_t i = 0; tensor && i < job->tensor_count; i++) {
        if (job->tensors[i] == tensor) {
            return true;
        }
    }
    return false;
}

bool npl_is_used_by_entered_job(const npl_module *m, const neap_tensor *tensor)
{
    for (const npl_link *link = m->jobs.next; link != &m->jobs; link = link->next) {
        const npl_job *job = (const npl_job *)link;
        if (job->entries > 0 && uses(job, tensor)) {
            return true;
        }
    }
    return false;
}

void npl_abandon_jobs(npl_module *m, const neap_tensor *tensor)
{
    for (npl_link *link = m->jobs.next, *next; link != &m->jobs; link = next) {
        next = link->next;
        npl_job *job = (npl_job *)link;
        if (uses(job, tensor)) {
            job->is_abandoned = true;
            let_go(job);
        }
    }
}

/* The pipeline may have been reloaded by the time that the names are needed. */
static void push_output_names(lua_State *L, npl_module *m)
{
    lua_newtable(L);
    const neap_port *port;
    for (size_t i = 0;
         (port = neap_pipeline_port(npl_check(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF),
                                    NEAP_OUTPUTS, i)) != NULL;
         i++) {
        lua_pushstring(L, port->name);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static npl_job *fill_job(npl_arguments *args, npl_object *object, const neap_pipeline *pipeline)
{
    npl_ports outputs = npl_read_outputs(args, pipeline);
    npl_ports inputs = npl_read_inputs(args, pipeline);
    size_t count = outputs.count + inputs.count;
    neap_error error;
    void *memory;
    size_t bytes = sizeof(npl_job) + count * sizeof(neap_tensor *);
    npl_try(args->L, neap_allocate(args->module->context, bytes, &memory, &error), &error);
    npl_job *job = memory;
    *job = (npl_job){.output_count = outputs.count, .tensor_count = count};
    memcpy(job->tensors, outputs.tensors, outputs.count * sizeof(neap_tensor *));
    memcpy(job->tensors + outputs.count, inputs.tensors, inputs.count * sizeof(neap_tensor *));
    npl_arguments_end(args->module);
    npl_adopt(args->L, args->module, object, job, 0);
    return job;
}

typedef neap_status launcher(neap_pipeline *pipeline, neap_tensor *const *inputs,
                             neap_tensor *const *outputs, neap_job **job, neap_error *error);

static int launch(lua_State *L, launcher *launch_job)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, NPL_OUTPUTS_AT);
    /* No guard, since closing one can fail, and would then leave a job that nobody holds. */
    npl_collect(L, m,
                neap_pipeline_context(npl_check(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF)));
    if (!npl_has_ports(L, NEAP_OUTPUTS)) {
        lua_newtable(L);
        lua_replace(L, NPL_OUTPUTS_AT);
    }
    npl_object *object = npl_new(L, m, NPL_JOB);
    int result = lua_gettop(L);
    lua_pushvalue(L, NPL_OUTPUTS_AT);
    lua_setiuservalue(L, result, NPL_JOB_OUTPUTS);
    push_output_names(L, m);
    lua_setiuservalue(L, result, NPL_JOB_NAMES);
    lua_pushvalue(L, NPL_PIPELINE_AT);
    lua_setiuservalue(L, result, NPL_JOB_PIPELINE);

    neap_pipeline *pipeline = npl_check(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    npl_job *job = fill_job(&args, object, pipeline);
    neap_error error;
    neap_job *handle;
    size_t before = neap_context_memory_used(neap_pipeline_context(pipeline));
    npl_call call = npl_begin_call(L, m);
    neap_status status =
        launch_job(pipeline, job->tensors + job->output_count, job->tensors, &handle, &error);
    npl_end_call(call);
    if (npl_must_repeat(L, m, neap_pipeline_context(pipeline), status, &error)) {
        return npl_repeat(L, m, NPL_OUTPUTS_AT);
    }
    job->handle = handle;
    npl_link_insert(&m->jobs, &job->link);
    npl_reweigh(m, object, neap_pipeline_context(pipeline), before);
    lua_pushvalue(L, result);
    return 1;
}

int npl_start(lua_State *L)
{
    return launch(L, neap_pipeline_start);
}

int npl_begin(lua_State *L)
{
    return launch(L, neap_pipeline_begin);
}

static npl_job *self(lua_State *L)
{
    return npl_check(L, npl_enter(L), 1, NPL_JOB, NPL_SELF);
}

/* A finalizer may close the job or finish this work, so the job is looked up after each object. */
static void deliver_outputs(lua_State *L, npl_module *m)
{
    lua_getiuservalue(L, 1, NPL_JOB_OUTPUTS);
    lua_getiuservalue(L, 1, NPL_JOB_NAMES);
    for (size_t i = 0; i < self(L)->output_count; i++) {
        if (self(L)->tensors[i]) {
            continue;
        }
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        npl_object *object = npl_new(L, m, NPL_TENSOR);
        if (!self(L)->handle) {
            return;
        }
        npl_adopt_tensor(L, m, object, neap_tensor_retain(neap_job_output(self(L)->handle, i)));
        lua_rawset(L, -4);
    }
    let_go(self(L));
    npl_weigh(m, lua_touserdata(L, 1), 0);
}

typedef enum manner { STEP, POLL, WAIT } manner;

/* Returns whether the job has ended. Polling leaves a failure for step or wait to raise. */
static bool advance(lua_State *L, manner how, double milliseconds)
{
    npl_module *m = npl_enter(L);
    npl_job *job = self(L);
    bool has_ended = true;
    if (job->handle) {
        neap_error error;
        npl_call call = npl_begin_call(L, m);
        job->entries++;
        neap_status status = how == STEP
                                 ? neap_job_step(job->handle, milliseconds, &has_ended, &error)
                             : how == POLL ? neap_job_done(job->handle, &has_ended, &error)
                                           : neap_job_wait(job->handle, &error);
        job->entries--;
        npl_end_call(call);
        if (status != NEAP_OK && (how != POLL || !has_ended)) {
            npl_raise(L, &error);
        }
        if (status == NEAP_OK && has_ended) {
            deliver_outputs(L, m);
        }
    }
    if (how != POLL && self(L)->is_abandoned) {
        npl_fail(L, "the job was cancelled, as the host has detached one of its tensors");
    }
    npl_deliver_advice(L, m);
    return has_ended;
}

static int step(lua_State *L)
{
    npl_take_arguments(L, 2);
    self(L);
    double milliseconds = npl_check_number(L, 2, "the time in milliseconds");
    if (!(milliseconds >= 0)) {
        npl_fail_kind(L, 2, "the time in milliseconds", "at least 0");
    }
    lua_pushboolean(L, advance(L, STEP, milliseconds));
    return 1;
}

static int done(lua_State *L)
{
    npl_take_arguments(L, 1);
    lua_pushboolean(L, advance(L, POLL, 0));
    return 1;
}

static int wait_for_outputs(lua_State *L)
{
    npl_take_arguments(L, 1);
    advance(L, WAIT, 0);
    lua_getiuservalue(L, 1, NPL_JOB_OUTPUTS);
    return 1;
}

static int cancel(lua_State *L)
{
    npl_take_arguments(L, 1);
    npl_job *job = self(L);
    if (job->handle) {
        neap_job_cancel(job->handle);
    }
    return 0;
}

static const luaL_Reg methods[] = {
    {"step", step}, {"done", done}, {"wait", wait_for_outputs}, {"cancel", cancel}, {0}};

const npl_class npl_job_class = {NPL_JOB, methods, NULL, NULL};
