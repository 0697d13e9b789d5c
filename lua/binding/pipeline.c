/* Setting a pipeline's params, and reading its counters. */
#include "advisories.h"
#include "binding.h"
#include "check.h"
#include "errors.h"
#include "jobs.h"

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
    npl_set_text(L, "device", counts.device);
    npl_set_count(L, "device_steps", counts.device_steps);
    npl_set_count(L, "device_bytes", counts.device_bytes);
    npl_set_count(L, "waits", counts.waits);
    npl_set_count(L, "transfers", counts.transfers);
    npl_set_count(L, "transferred_bytes", counts.transferred_bytes);
    npl_set_count(L, "latency", (uint64_t)counts.latency);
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
                                   {"partitions", npl_list_partitions},
                                   {"advisories", npl_list_advisories},
                                   {"silence", npl_silence_pipeline},
                                   {"profile", npl_profile},
                                   {"inputs", npl_list_inputs},
                                   {"params", npl_list_params},
                                   {"outputs", npl_list_outputs},
                                   {"states", npl_list_states},
                                   {0}};

const npl_class npl_pipeline_class = {NPL_PIPELINE, methods, NULL, NULL};
