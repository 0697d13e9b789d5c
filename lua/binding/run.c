/* Running a pipeline. A run into given outputs makes no garbage. */
#include "advisories.h"
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "ports.h"
#include <string.h>

/* `made` is NULL if every output was given. Otherwise it receives the new ones.
 * Returns whether the call must be repeated. */
static bool run_on(npl_arguments *args, neap_pipeline *pipeline, npl_ports outputs, npl_batch *made)
{
    neap_tensor **inputs = npl_read_inputs(args, pipeline).tensors;
    neap_tensor **places = outputs.tensors;
    if (made) {
        places = npl_scratch(args, outputs.count, sizeof *places);
        memcpy(places, outputs.tensors, outputs.count * sizeof *places);
    }
    neap_error error;
    const neap_context *context = neap_pipeline_context(pipeline);
    size_t before = neap_context_memory_used(context);
    npl_call call = npl_begin_call(args->L, args->module);
    neap_status status = neap_pipeline_run(pipeline, inputs, places, &error);
    npl_end_call(call);
    for (size_t i = 0; made && status == NEAP_OK && i < outputs.count; i++) {
        if (!outputs.tensors[i]) {
            made->tensors[i] = places[i];
            before += npl_tensor_weight(places[i]);
        }
    }
    npl_reweigh(args->module, lua_touserdata(args->L, NPL_PIPELINE_AT), context, before);
    npl_arguments_end(args->module);
    return npl_must_repeat(args->L, args->module, context, status, &error);
}

static bool run_making_outputs(lua_State *L, npl_module *m)
{
    neap_pipeline *pipeline = npl_hold(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF);
    npl_collect(L, m, neap_pipeline_context(pipeline));
    if (lua_isnil(L, NPL_OUTPUTS_AT)) {
        lua_newtable(L);
        lua_replace(L, NPL_OUTPUTS_AT);
    }
    npl_batch *made = npl_fill_batch(L, m, npl_guard(L, m, NPL_BATCH),
                                     neap_pipeline_port_count(pipeline, NEAP_OUTPUTS));
    npl_check(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    if (run_on(&args, pipeline, npl_read_outputs(&args, pipeline), made)) {
        return true;
    }
    for (size_t i = 0; i < made->count; i++) {
        if (made->tensors[i]) {
            lua_pushstring(L, neap_pipeline_port(pipeline, NEAP_OUTPUTS, i)->name);
            npl_object *object = npl_new(L, m, NPL_TENSOR);
            npl_adopt_tensor(L, m, object, neap_tensor_retain(made->tensors[i]));
            lua_rawset(L, NPL_OUTPUTS_AT);
        }
    }
    return false;
}

int npl_run(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, NPL_OUTPUTS_AT);
    neap_pipeline *pipeline = npl_check(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    npl_ports outputs = npl_read_outputs(&args, pipeline);
    bool makes_outputs = outputs.missing || lua_isnil(L, NPL_OUTPUTS_AT);
    if (makes_outputs ? run_making_outputs(L, m) : run_on(&args, pipeline, outputs, NULL)) {
        return npl_repeat(L, m, NPL_OUTPUTS_AT);
    }
    npl_deliver_advice(L, m);
    lua_pushvalue(L, NPL_OUTPUTS_AT);
    return 1;
}
