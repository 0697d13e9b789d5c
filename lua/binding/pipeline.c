/* Compiling a pipeline, setting its params and reading its counters. */
#include "binding.h"
#include "check.h"
#include "collector.h"
#include "errors.h"

int nl_compile(lua_State *L)
{
    enum { CONTEXT, DEVICE, FUSION, THREADS, REPLAN };
    static const char *const names[] = {"context", "device", "fusion", "threads", "replan", NULL};
    nl_module *m = nl_enter(L);
    nl_take_arguments(L, 2);
    nl_collect(L, m, m->context);
    int first = nl_spread_options(L, 2, names);
    nl_object *object = nl_new(L, m, NL_PIPELINE);

    neap_graph *graph = nl_check(L, m, 1, NL_GRAPH, NL_SELF);
    neap_compile_options options = {
        .size = sizeof options,
        .context = lua_isnil(L, first + CONTEXT)
                       ? neap_graph_context(graph)
                       : nl_check(L, m, first + CONTEXT, NL_CONTEXT, "option 'context'"),
        .device = nl_optional_text(L, first + DEVICE, "option 'device'"),
        .fusion = nl_optional_fusion(L, first + FUSION),
        .threads = nl_optional_count(L, first + THREADS, "option 'threads'"),
        .replan = nl_optional_switch(L, first + REPLAN, "option 'replan'")};
    neap_error error;
    neap_pipeline *pipeline;
    size_t before = neap_context_memory_used(options.context);
    nl_try(L, neap_pipeline_create(graph, &options, &pipeline, &error), &error);
    nl_adopt(L, m, object, pipeline, nl_growth(options.context, before));
    return 1;
}

static void read_params(nl_arguments *args)
{
    lua_State *L = args->L;
    if (lua_istable(L, 2) && lua_isnil(L, 3)) {
        if (lua_rawlen(L, 2) > 0) {
            nl_fail(L, "set takes params by name, not a list");
        }
        nl_arguments_read(args, 0, 0, 2);
    } else {
        const char *name = nl_check_text(L, 2, "the param's name");
        nl_arguments_read(args, 3, 1, 0);
        args->items[0].name = name;
    }
    if (args->graph) {
        nl_fail(L, "a param takes numbers or a tensor, not a graph value");
    }
}

static int set(lua_State *L)
{
    nl_module *m = nl_enter(L);
    nl_take_arguments(L, 3);
    neap_pipeline *pipeline = nl_check(L, m, 1, NL_PIPELINE, NL_SELF);
    nl_arguments args;
    nl_arguments_begin(&args, L, m);
    read_params(&args);
    neap_error error;
    neap_status status = neap_pipeline_set(pipeline, args.items, args.count, &error);
    nl_arguments_end(m);
    nl_try(L, status, &error);
    return 0;
}

static int stats(lua_State *L)
{
    neap_pipeline *pipeline = nl_hold(L, nl_enter(L), 1, NL_PIPELINE, NL_SELF);
    neap_error error;
    neap_stats counts = {.size = sizeof counts};
    nl_try(L, neap_pipeline_stats(pipeline, &counts, &error), &error);
    lua_newtable(L);
    nl_set_count(L, "runs", counts.runs);
    nl_set_count(L, "plans", counts.plans);
    nl_set_count(L, "steps", counts.steps);
    nl_set_count(L, "jit_steps", counts.jit_steps);
    nl_set_count(L, "allocations", counts.allocations);
    nl_set_count(L, "arena_bytes", counts.arena_bytes);
    nl_set_count(L, "threads", (uint64_t)counts.threads);
    nl_set_text(L, "isa", counts.isa);
    return 1;
}

static int format_advisory(lua_State *L)
{
    if (!lua_istable(L, 1)) {
        nl_fail_kind(L, 1, "an advisory", "a table");
    }
    lua_getfield(L, 1, "text");
    return 1;
}

static void push_advisory(lua_State *L, const neap_advisory *advisory)
{
    lua_newtable(L);
    nl_set_text(L, "code", advisory->code);
    nl_set_text(L, "severity", advisory->severity);
    nl_set_text(L, "node", advisory->node);
    nl_set_text(L, "file", advisory->file);
    nl_set_count(L, "line", (uint64_t)advisory->line);
    nl_set_text(L, "message", advisory->message);
    nl_set_text(L, "fix", advisory->fix);
    nl_set_number(L, "cost_us", advisory->cost_us);
    nl_set_count(L, "count", advisory->count);
    nl_set_text(L, "text", advisory->text);
    lua_newtable(L);
    lua_pushcfunction(L, format_advisory);
    lua_setfield(L, -2, "__tostring");
    lua_setmetatable(L, -2);
}

static int advisories(lua_State *L)
{
    nl_module *m = nl_enter(L);
    nl_take_arguments(L, 1);
    nl_object *guard = nl_guard(L, m, NL_ADVISORIES);
    neap_pipeline *pipeline = nl_check(L, m, 1, NL_PIPELINE, NL_SELF);
    neap_error error;
    neap_advisories *list;
    nl_try(L, neap_pipeline_advisories(pipeline, &list, &error), &error);
    nl_adopt(L, m, guard, list, 0);
    lua_newtable(L);
    const neap_advisory *advisory;
    for (size_t i = 0; (advisory = neap_advisories_at(list, i)) != NULL; i++) {
        push_advisory(L, advisory);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static const luaL_Reg methods[] = {{"prepare", nl_prepare},
                                   {"run", nl_run},
                                   {"set", set},
                                   {"stats", stats},
                                   {"advisories", advisories},
                                   {"inputs", nl_list_inputs},
                                   {"params", nl_list_params},
                                   {"outputs", nl_list_outputs},
                                   {0}};

const nl_class nl_pipeline_class = {NL_PIPELINE, methods, NULL, NULL};
