/* p:profile(): a list of steps in plain tables, which prints as a table of text. */
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "errors.h"
#include "ports.h"
#include <neap/profile.h>
#include <stdio.h>

/* Lua's own formatting of floats follows the locale. */
static const char *in_tenths(double number, char text[32])
{
    long long tenths = number < 1e15 ? (long long)(number * 10 + 0.5) : 0;
    (void)snprintf(text, 32, "%lld.%lld", tenths / 10, tenths % 10);
    return text;
}

static const char *name_of(const neap_profile_node *node)
{
    return node->name[0] ? node->name : node->operation;
}

static void add_node_names(luaL_Buffer *out, const neap_profile *profile, neap_indices nodes)
{
    enum { MOST_SHOWN = 4 };
    for (size_t i = 0; i < nodes.count && i < MOST_SHOWN; i++) {
        luaL_addstring(out, i ? ", " : "");
        luaL_addstring(out, name_of(neap_profile_node_at(profile, nodes.items[i])));
    }
    if (nodes.count > MOST_SHOWN) {
        lua_pushfstring(out->L, " and %I more", (lua_Integer)(nodes.count - MOST_SHOWN));
        luaL_addvalue(out);
    }
}

static void add_note(luaL_Buffer *out, const char *label, const char *note)
{
    if (note[0]) {
        lua_pushfstring(out->L, "\n      %s: %s", label, note);
        luaL_addvalue(out);
    }
}

static void add_row(luaL_Buffer *out, const neap_profile *profile, size_t index)
{
    const neap_profile_step *step = neap_profile_step_at(profile, index);
    char row[256], time[32], limit[32] = "-";
    if (step->bound[0]) {
        (void)snprintf(limit, sizeof limit, "%d%% %s", (int)(step->share * 100 + 0.5), step->bound);
    }
    (void)snprintf(row, sizeof row, "\n%4zu  %-10s %-8s %9s %11llu %12llu %15s  ", index + 1,
                   step->kernel, step->isa, in_tenths(step->time_us, time),
                   (unsigned long long)step->bytes, (unsigned long long)step->operations, limit);
    luaL_addstring(out, row);
    add_node_names(out, profile, step->nodes);
    const neap_profile_node *main = neap_profile_node_at(profile, step->main_node);
    if (main && main->line > 0) {
        lua_pushfstring(out->L, " (%s:%d)", main->file, main->line);
        luaL_addvalue(out);
    }
    add_note(out, "generic kernel", step->slow);
    add_note(out, "not fused", step->unfused);
}

static void push_text(lua_State *L, const neap_profile *profile)
{
    char row[256], time[32];
    luaL_Buffer out;
    luaL_buffinit(L, &out);
    (void)snprintf(row, sizeof row, "step  %-10s %-8s %9s %11s %12s %15s  nodes", "kernel", "isa",
                   "us", "bytes", "operations", "of the limit");
    luaL_addstring(&out, row);
    for (size_t i = 0; i < profile->step_count; i++) {
        add_row(&out, profile, i);
    }
    (void)snprintf(row, sizeof row, "\n%s us in all, on %d thread%s, with %s data",
                   in_tenths(profile->time_us, time), profile->threads,
                   profile->threads == 1 ? "" : "s", profile->data);
    luaL_addstring(&out, row);
    luaL_pushresult(&out);
}

static void set_nodes(lua_State *L, const neap_profile *profile, neap_indices nodes)
{
    lua_newtable(L);
    for (size_t i = 0; i < nodes.count; i++) {
        const neap_profile_node *node = neap_profile_node_at(profile, nodes.items[i]);
        lua_newtable(L);
        npl_set_text(L, "name", name_of(node));
        npl_set_text(L, "operation", node->operation);
        npl_set_text(L, "file", node->file);
        npl_set_count(L, "line", (uint64_t)node->line);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "nodes");
}

static void set_if_any(lua_State *L, const char *name, const char *text)
{
    npl_set_text(L, name, text[0] ? text : NULL);
}

static void push_step(lua_State *L, const neap_profile *profile, const neap_profile_step *step)
{
    lua_newtable(L);
    set_nodes(L, profile, step->nodes);
    npl_set_text(L, "kernel", step->kernel);
    npl_set_text(L, "isa", step->isa);
    npl_set_flag(L, "jit", step->jit);
    npl_set_count(L, "threads", (uint64_t)step->threads);
    npl_set_number(L, "time_us", step->time_us);
    npl_set_count(L, "bytes", step->bytes);
    npl_set_count(L, "operations", step->operations);
    npl_set_number(L, "share", step->share);
    set_if_any(L, "bound", step->bound);
    set_if_any(L, "level", step->level);
    set_if_any(L, "slow", step->slow);
    set_if_any(L, "unfused", step->unfused);
    set_if_any(L, "unfused_code", step->unfused_code);
    if (step->neighbour != NEAP_NO_INDEX) {
        npl_set_count(L, "neighbour", step->neighbour + 1);
    }
}

static int format(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    return 1;
}

static void push_profile(lua_State *L, const neap_profile *profile)
{
    npl_make_room(L, 1);
    lua_newtable(L);
    for (size_t i = 0; i < profile->step_count; i++) {
        push_step(L, profile, neap_profile_step_at(profile, i));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    npl_set_number(L, "time_us", profile->time_us);
    npl_set_text(L, "isa", profile->isa);
    npl_set_count(L, "threads", (uint64_t)profile->threads);
    npl_set_count(L, "runs", (uint64_t)profile->runs);
    npl_set_count(L, "arena_bytes", profile->arena_bytes);
    npl_set_text(L, "data", profile->data);
    lua_newtable(L);
    push_text(L, profile);
    lua_pushcclosure(L, format, 1);
    lua_setfield(L, -2, "__tostring");
    lua_setmetatable(L, -2);
}

int npl_profile(lua_State *L)
{
    enum { OPTIONS_AT = NPL_INPUTS_AT + 1 };
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, OPTIONS_AT);
    int runs = npl_spread_options(L, OPTIONS_AT, (const char *const[]){"runs", NULL});
    neap_profile_options options = {.size = sizeof options,
                                    .runs = npl_optional_count(L, runs, "option 'runs'")};
    npl_object *guard = npl_guard(L, m, NPL_PROFILE);
    neap_pipeline *pipeline = npl_check(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    if (npl_has_ports(L, NEAP_INPUTS)) {
        options.inputs = npl_read_inputs(&args, pipeline).tensors;
    }
    neap_error error;
    neap_profile *profile;
    npl_call call = npl_begin_call(L, m);
    neap_status status = neap_pipeline_profile(pipeline, &options, &profile, &error);
    npl_end_call(call);
    npl_arguments_end(m);
    npl_try(L, status, &error);
    npl_adopt(L, m, guard, profile, 0);
    push_profile(L, profile);
    return 1;
}
