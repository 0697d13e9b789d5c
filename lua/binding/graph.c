/* Making, loading and saving graphs. */
#include "advisories.h"
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "sandbox.h"

/* A graph that is about to be made. Its object is on top of the stack. */
typedef struct making {
    npl_module *module;
    neap_context *context;
    npl_object *object;
    size_t before;
    npl_call call;
    neap_graph *graph;
    neap_error error;
} making;

static void begin_making(making *made, lua_State *L, int context)
{
    made->module = npl_enter(L);
    made->context = npl_hold_context(L, made->module, context);
    npl_collect(L, made->module, made->context);
    made->object = npl_new(L, made->module, NPL_GRAPH);
    made->before = neap_context_memory_used(made->context);
    made->call = npl_begin_call(L, made->module);
}

/* `count` is that of the function's arguments. */
static int finish_making(making *made, lua_State *L, int count, neap_status status)
{
    npl_end_call(made->call);
    if (npl_must_repeat(L, made->module, made->context, status, &made->error)) {
        return npl_repeat(L, made->module, count);
    }
    npl_adopt(L, made->module, made->object, made->graph, npl_growth(made->context, made->before));
    return 1;
}

static int create(lua_State *L)
{
    npl_take_arguments(L, 1);
    making made;
    begin_making(&made, L, npl_spread_options(L, 1, (const char *const[]){"context", NULL}));
    return finish_making(&made, L, 1, neap_graph_create(made.context, &made.graph, &made.error));
}

static int load(lua_State *L)
{
    npl_take_arguments(L, 2);
    const char *path = npl_check_text(L, 1, "the path");
    making made;
    begin_making(&made, L, npl_spread_options(L, 2, (const char *const[]){"context", NULL}));
    return finish_making(&made, L, 2,
                         neap_graph_load(made.context, path, &made.graph, &made.error));
}

static int parse(lua_State *L)
{
    enum { CONTEXT, PATH };
    npl_take_arguments(L, 2);
    if (lua_type(L, 1) != LUA_TSTRING) {
        npl_fail_kind(L, 1, "the YAML text", "a string");
    }
    size_t length;
    const char *text = lua_tolstring(L, 1, &length);
    int options = npl_spread_options(L, 2, (const char *const[]){"context", "path", NULL});
    const char *path = npl_optional_text(L, options + PATH, "option 'path'");
    making made;
    begin_making(&made, L, options + CONTEXT);
    return finish_making(
        &made, L, 2,
        neap_graph_parse_yaml(made.context, text, length, path, &made.graph, &made.error));
}

static int list_files(lua_State *L)
{
    const neap_graph *graph = npl_hold(L, npl_enter(L), 1, NPL_GRAPH, NPL_SELF);
    lua_newtable(L);
    const char *path;
    for (size_t i = 0; (path = neap_graph_file(graph, i)) != NULL; i++) {
        lua_pushstring(L, path);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static const neap_graph *self(lua_State *L)
{
    return npl_check(L, npl_enter(L), 1, NPL_GRAPH, NPL_SELF);
}

static int save(lua_State *L)
{
    npl_take_arguments(L, 2);
    neap_error error;
    const neap_graph *graph = self(L);
    npl_refuse_in_sandbox(L, npl_enter(L), "write files");
    npl_try(L, neap_graph_save(graph, npl_check_text(L, 2, "the path"), &error), &error);
    return 0;
}

static int get_name(lua_State *L)
{
    lua_pushstring(L, neap_graph_name(self(L)));
    return 1;
}

static int get_description(lua_State *L)
{
    lua_pushstring(L, neap_graph_description(self(L)));
    return 1;
}

const luaL_Reg npl_graph_functions[] = {{"graph", create}, {"load", load}, {"parse", parse}, {0}};

static const luaL_Reg methods[] = {{"input", npl_add_input},
                                   {"param", npl_add_param},
                                   {"constant", npl_add_constant},
                                   {"dim", npl_add_dimension},
                                   {"output", npl_add_output},
                                   {"state", npl_add_state},
                                   {"update", npl_add_update},
                                   {"call", npl_call_graph},
                                   {"files", list_files},
                                   {"save", save},
                                   {"compile", npl_compile},
                                   {"inputs", npl_list_inputs},
                                   {"params", npl_list_params},
                                   {"outputs", npl_list_outputs},
                                   {"states", npl_list_states},
                                   {"silence", npl_silence_graph},
                                   {0}};

static const luaL_Reg fields[] = {{"name", get_name}, {"description", get_description}, {0}};

const npl_class npl_graph_class = {NPL_GRAPH, methods, fields, NULL};
