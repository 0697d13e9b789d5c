#include "advisories.h"
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "names.h"

static int format(lua_State *L)
{
    if (!lua_istable(L, 1)) {
        npl_fail_kind(L, 1, "an advisory", "a table");
    }
    lua_getfield(L, 1, "text");
    return 1;
}

/* The upvalues of apply(), which is why the script may change the table, or leave it out. */
enum { PIPELINE = 2, CODE, NODE };

static int apply(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_refuse_in_finalizer(L, "an advisory cannot be applied");
    npl_object *object = lua_touserdata(L, lua_upvalueindex(PIPELINE));
    neap_pipeline *pipeline = npl_handle(L, object);
    const char *code = lua_tostring(L, lua_upvalueindex(CODE));
    const char *node = lua_tostring(L, lua_upvalueindex(NODE));
    neap_error error;
    size_t before = neap_context_memory_used(neap_pipeline_context(pipeline));
    npl_call call = npl_begin_call(L, m);
    neap_status status = neap_pipeline_apply(pipeline, code, node, &error);
    npl_end_call(call);
    npl_reweigh(m, object, neap_pipeline_context(pipeline), before);
    npl_try(L, status, &error);
    return 0;
}

/* It stands behind the table, so that the table itself holds plain data. */
static void offer_apply(lua_State *L, const neap_advisory *advisory, int pipeline)
{
    lua_newtable(L);
    npl_push_module(L);
    lua_pushvalue(L, pipeline);
    lua_pushstring(L, advisory->code);
    lua_pushstring(L, advisory->node);
    lua_pushcclosure(L, apply, NODE);
    lua_setfield(L, -2, "apply");
    lua_setfield(L, -2, "__index");
}

void npl_push_advisory(lua_State *L, const neap_advisory *advisory, int pipeline)
{
    npl_make_room(L, 1);
    lua_newtable(L);
    npl_set_text(L, "code", advisory->code);
    npl_set_text(L, "severity", advisory->severity);
    npl_set_text(L, "node", advisory->node);
    npl_set_text(L, "file", advisory->file);
    npl_set_count(L, "line", (uint64_t)advisory->line);
    npl_set_text(L, "message", advisory->message);
    npl_set_text(L, "fix", advisory->fix);
    npl_set_number(L, "cost_us", advisory->cost_us);
    npl_set_count(L, "count", advisory->count);
    npl_set_text(L, "text", advisory->text);
    npl_set_flag(L, "can_apply", advisory->can_apply);
    lua_newtable(L);
    lua_pushcfunction(L, format);
    lua_setfield(L, -2, "__tostring");
    if (advisory->can_apply) {
        offer_apply(L, advisory, pipeline);
    }
    lua_setmetatable(L, -2);
}

void npl_push_advisories(lua_State *L, const neap_advisories *list, int pipeline)
{
    lua_newtable(L);
    const neap_advisory *advisory;
    for (size_t i = 0; (advisory = neap_advisories_at(list, i)) != NULL; i++) {
        npl_push_advisory(L, advisory, pipeline);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

int npl_list_advisories(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 1);
    npl_object *guard = npl_guard(L, m, NPL_ADVISORIES);
    neap_pipeline *pipeline = npl_check(L, m, 1, NPL_PIPELINE, NPL_SELF);
    neap_error error;
    neap_advisories *list;
    npl_call call = npl_begin_call(L, m);
    neap_status status = neap_pipeline_advisories(pipeline, &list, &error);
    npl_end_call(call);
    npl_try(L, status, &error);
    npl_adopt(L, m, guard, list, 0);
    npl_push_advisories(L, list, 1);
    return 1;
}

int npl_silence_pipeline(lua_State *L)
{
    npl_take_arguments(L, 3);
    neap_pipeline *pipeline = npl_check(L, npl_enter(L), 1, NPL_PIPELINE, NPL_SELF);
    const char *code = npl_check_text(L, 2, "the code");
    const char *node = npl_optional_text(L, 3, "the node's name");
    neap_error error;
    npl_try(L, neap_pipeline_silence(pipeline, code, node, &error), &error);
    return 0;
}

int npl_silence_graph(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 3);
    neap_graph *graph = npl_check(L, m, 1, NPL_GRAPH, NPL_SELF);
    const char *code = npl_check_text(L, 2, "the code");
    const char *node = npl_optional_text(L, 3, "the node's name");
    npl_label_variables(L, m, graph);
    neap_error error;
    lua_Debug frame;
    neap_site site = npl_caller(L, &frame);
    npl_try(L, neap_graph_silence(graph, code, node, &site, &error), &error);
    return 0;
}

int npl_silence_value(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    const neap_value *value = npl_check(L, m, 1, NPL_VALUE, NPL_SELF);
    neap_graph *graph = npl_test(L, m, 1)->graph->handle;
    const char *code = npl_check_text(L, 2, "the code");
    neap_error error;
    lua_Debug frame;
    neap_site site = npl_caller(L, &frame);
    npl_try(L, neap_graph_silence_value(graph, code, value, &site, &error), &error);
    lua_settop(L, 1);
    return 1;
}
