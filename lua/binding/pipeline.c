/* Compiling a pipeline, setting its params and reading its counters. */
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "jobs.h"
#include "sandbox.h"
#include <string.h>

int npl_compile(lua_State *L)
{
    enum { CONTEXT, DEVICE, FUSION, THREADS, REPLAN };
    static const char *const names[] = {"context", "device", "fusion", "threads", "replan", NULL};
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    npl_collect(L, m, m->context);
    int first = npl_spread_options(L, 2, names);
    npl_object *object = npl_new(L, m, NPL_PIPELINE);

    neap_graph *graph = npl_check(L, m, 1, NPL_GRAPH, NPL_SELF);
    neap_compile_options options = {
        .size = sizeof options,
        .context = lua_isnil(L, first + CONTEXT)
                       ? neap_graph_context(graph)
                       : npl_check(L, m, first + CONTEXT, NPL_CONTEXT, "option 'context'"),
        .device = npl_optional_text(L, first + DEVICE, "option 'device'"),
        .fusion = npl_optional_fusion(L, first + FUSION),
        .threads = npl_optional_count(L, first + THREADS, "option 'threads'"),
        .replan = npl_optional_switch(L, first + REPLAN, "option 'replan'")};
    if (options.device && strcmp(options.device, neap_context_describe(m->context)->device) != 0) {
        npl_refuse_in_sandbox(L, m, "choose a device");
    }
    neap_error error;
    neap_pipeline *pipeline;
    size_t before = neap_context_memory_used(options.context);
    npl_call call = npl_begin_call(L, m);
    neap_status status = neap_pipeline_create(graph, &options, &pipeline, &error);
    npl_end_call(call);
    npl_try(L, status, &error);
    npl_adopt(L, m, object, pipeline, npl_growth(options.context, before));
    return 1;
}

static void read_params(npl_arguments *args)
{
    lua_State *L = args->L;
    if (lua_istable(L, 2) && lua_isnil(L, 3)) {
        if (lua_rawlen(L, 2) > 0) {
            npl_fail(L, "set takes params by name, not a list");
        }
        npl_arguments_read(args, 0, 0, 2);
    } else {
        const char *name = npl_check_text(L, 2, "the param's name");
        npl_arguments_read(args, 3, 1, 0);
        args->items[0].name = name;
    }
    if (args->graph) {
        npl_fail(L, "a param takes numbers or a tensor, not a graph value");
    }
}

static int set(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 3);
    neap_pipeline *pipeline = npl_check(L, m, 1, NPL_PIPELINE, NPL_SELF);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    read_params(&args);
    neap_error error;
    neap_status status = neap_pipeline_set(pipeline, args.items, args.count, &error);
    npl_arguments_end(m);
    npl_try(L, status, &error);
    return 0;
}

static neap_stats read_stats(lua_State *L)
{
    neap_pipeline *pipeline = npl_check(L, npl_enter(L), 1, NPL_PIPELINE, NPL_SELF);
    neap_error error;
    neap_stats counts = {.size = sizeof counts};
    npl_try(L, neap_pipeline_stats(pipeline, &counts, &error), &error);
    return counts;
}

static int latency(lua_State *L)
{
    lua_pushinteger(L, read_stats(L).latency);
    return 1;
}

static int stats(lua_State *L)
{
    npl_hold(L, npl_enter(L), 1, NPL_PIPELINE, NPL_SELF);
    neap_stats counts = read_stats(L);
    lua_newtable(L);
    npl_set_count(L, "runs", counts.runs);
    npl_set_count(L, "plans", counts.plans);
    npl_set_count(L, "steps", counts.steps);
    npl_set_count(L, "jit_steps", counts.jit_steps);
    npl_set_count(L, "allocations", counts.allocations);
    npl_set_count(L, "arena_bytes", counts.arena_bytes);
    npl_set_count(L, "threads", (uint64_t)counts.threads);
    npl_set_text(L, "isa", counts.isa);
    npl_set_count(L, "latency", (uint64_t)counts.latency);
    return 1;
}

static int format_advisory(lua_State *L)
{
    if (!lua_istable(L, 1)) {
        npl_fail_kind(L, 1, "an advisory", "a table");
    }
    lua_getfield(L, 1, "text");
    return 1;
}

static void push_advisory(lua_State *L, const neap_advisory *advisory)
{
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
    lua_newtable(L);
    lua_pushcfunction(L, format_advisory);
    lua_setfield(L, -2, "__tostring");
    lua_setmetatable(L, -2);
}

static int advisories(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 1);
    npl_object *guard = npl_guard(L, m, NPL_ADVISORIES);
    neap_pipeline *pipeline = npl_check(L, m, 1, NPL_PIPELINE, NPL_SELF);
    neap_error error;
    neap_advisories *list;
    npl_try(L, neap_pipeline_advisories(pipeline, &list, &error), &error);
    npl_adopt(L, m, guard, list, 0);
    lua_newtable(L);
    const neap_advisory *advisory;
    for (size_t i = 0; (advisory = neap_advisories_at(list, i)) != NULL; i++) {
        push_advisory(L, advisory);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static const luaL_Reg methods[] = {{"prepare", npl_prepare},
                                   {"run", npl_run},
                                   {"start", npl_start},
                                   {"begin", npl_begin},
                                   {"set", set},
                                   {"state", npl_get_state},
                                   {"set_state", npl_set_state},
                                   {"reset", npl_reset},
                                   {"snapshot", npl_snapshot},
                                   {"restore", npl_restore},
                                   {"reload", npl_reload},
                                   {"latency", latency},
                                   {"stats", stats},
                                   {"advisories", advisories},
                                   {"inputs", npl_list_inputs},
                                   {"params", npl_list_params},
                                   {"outputs", npl_list_outputs},
                                   {"states", npl_list_states},
                                   {0}};

const npl_class npl_pipeline_class = {NPL_PIPELINE, methods, NULL, NULL};
