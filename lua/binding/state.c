/* A pipeline's state: reading, changing and saving it, and carrying it over to another graph. */
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "names.h"

static neap_pipeline *self(lua_State *L, const npl_module *m)
{
    return npl_check(L, m, 1, NPL_PIPELINE, NPL_SELF);
}

/* The state that the second argument names. */
static size_t find_state(lua_State *L, const neap_pipeline *pipeline)
{
    neap_error error;
    size_t index;
    const char *name = npl_check_text(L, 2, "the state's name");
    npl_try(L, neap_pipeline_find(pipeline, NEAP_STATES, name, &index, &error), &error);
    return index;
}

int npl_get_state(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 3);
    npl_object *made = NULL;
    if (lua_isnil(L, 3)) {
        npl_collect(L, m, m->context);
        made = npl_new(L, m, NPL_TENSOR);
    }
    neap_error error;
    neap_pipeline *pipeline = self(L, m);
    neap_tensor *tensor = made ? NULL : npl_check(L, m, 3, NPL_TENSOR, "what receives the state");
    npl_try(L, neap_pipeline_state(pipeline, find_state(L, pipeline), &tensor, &error), &error);
    if (made) {
        npl_adopt_tensor(L, m, made, tensor);
    }
    return 1;
}

int npl_set_state(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 3);
    neap_pipeline *pipeline = self(L, m);
    size_t index = find_state(L, pipeline);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    neap_arg value = npl_argument(&args, 3);
    if (args.graph) {
        npl_fail(L, "set_state takes numbers or a tensor, not a graph value");
    }
    neap_error error;
    neap_status status = neap_pipeline_set_state(pipeline, index, &value, &error);
    npl_arguments_end(m);
    npl_try(L, status, &error);
    return 0;
}

int npl_reset(lua_State *L)
{
    neap_error error;
    npl_take_arguments(L, 1);
    npl_try(L, neap_pipeline_reset(self(L, npl_enter(L)), &error), &error);
    return 0;
}

int npl_snapshot(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 1);
    neap_error error;
    size_t size;
    npl_try(L, neap_pipeline_snapshot(self(L, m), NULL, 0, &size, &error), &error);
    void *bytes = lua_newuserdatauv(L, size, 0);
    npl_try(L, neap_pipeline_snapshot(self(L, m), bytes, size, &size, &error), &error);
    lua_pushlstring(L, bytes, size);
    return 1;
}

int npl_restore(lua_State *L)
{
    npl_take_arguments(L, 2);
    neap_pipeline *pipeline = self(L, npl_enter(L));
    if (lua_type(L, 2) != LUA_TSTRING) {
        npl_fail_kind(L, 2, "the snapshot", "a string");
    }
    neap_error error;
    size_t size;
    const char *bytes = lua_tolstring(L, 2, &size);
    npl_try(L, neap_pipeline_restore(pipeline, bytes, size, &error), &error);
    return 0;
}

int npl_reload(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    npl_refuse_in_finalizer(L, "a pipeline cannot be reloaded");
    npl_collect(L, m, m->context);
    neap_pipeline *pipeline = self(L, m);
    neap_graph *graph = npl_check(L, m, 2, NPL_GRAPH, "what is loaded");
    npl_label_variables(L, m, graph);
    const neap_context *context = neap_pipeline_context(pipeline);
    neap_error error;
    size_t before = neap_context_memory_used(context);
    npl_call call = npl_begin_call(L, m);
    neap_status status = neap_pipeline_reload(pipeline, graph, &error);
    npl_end_call(call);
    npl_reweigh(m, lua_touserdata(L, 1), context, before);
    return npl_must_repeat(L, m, context, status, &error) ? npl_repeat(L, m, 2) : 0;
}
