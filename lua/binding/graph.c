/* Making, loading and saving graphs, and declaring their ports. */
#include "binding.h"
#include "check.h"
#include "collector.h"
#include "errors.h"

/* A graph that is about to be made. Its object is on top of the stack. */
typedef struct making {
    npl_module *module;
    neap_context *context;
    npl_object *object;
    size_t before;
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
}

static int finish_making(making *made, lua_State *L, neap_status status)
{
    npl_try(L, status, &made->error);
    npl_adopt(L, made->module, made->object, made->graph, npl_growth(made->context, made->before));
    return 1;
}

static int create(lua_State *L)
{
    npl_take_arguments(L, 1);
    making made;
    begin_making(&made, L, npl_spread_options(L, 1, (const char *const[]){"context", NULL}));
    return finish_making(&made, L, neap_graph_create(made.context, &made.graph, &made.error));
}

static int load(lua_State *L)
{
    npl_take_arguments(L, 2);
    const char *path = npl_check_text(L, 1, "the path");
    making made;
    begin_making(&made, L, npl_spread_options(L, 2, (const char *const[]){"context", NULL}));
    return finish_making(&made, L, neap_graph_load(made.context, path, &made.graph, &made.error));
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
        &made, L,
        neap_graph_parse_yaml(made.context, text, length, path, &made.graph, &made.error));
}

/* An addition to the graph at index 1. Nothing allocates in Lua while one is under way. */
typedef struct edit {
    npl_arguments args;
    neap_graph *graph;
    lua_Debug frame;
    neap_site site;
    size_t before;
    const neap_value *value;
    neap_error error;
} edit;

static void begin_edit(edit *e, lua_State *L)
{
    npl_arguments_begin(&e->args, L, npl_enter(L));
    e->graph = npl_arguments_use_graph(&e->args, 1);
    e->site = npl_caller(L, &e->frame);
    e->before = neap_context_memory_used(neap_graph_context(e->graph));
}

static void finish_edit(edit *e, neap_status status)
{
    npl_arguments_end(e->args.module);
    npl_reweigh(e->args.module, e->args.graph, neap_graph_context(e->graph), e->before);
    npl_try(e->args.L, status, &e->error);
}

static int finish_with_value(edit *e, neap_status status)
{
    finish_edit(e, status);
    npl_push_value(e->args.L, e->args.module, 1, e->value);
    return 1;
}

static int add_input(lua_State *L)
{
    npl_take_arguments(L, 4);
    edit e;
    begin_edit(&e, L);
    const char *name = e.site.node = npl_check_text(L, 2, "the input's name");
    neap_pattern pattern = npl_check_pattern(L, 3, 4);
    return finish_with_value(
        &e, neap_graph_input(e.graph, name, &pattern, &e.site, &e.value, &e.error));
}

/* Leaves a tensor at `index`, in place of a number or a table. */
static void make_initial(lua_State *L, npl_module *m, int index, neap_type type)
{
    if (!npl_test(L, m, index)) {
        npl_push_tensor_from(L, m, index, type);
        lua_replace(L, index);
        return;
    }
    const neap_tensor *tensor = npl_check(L, m, index, NPL_TENSOR, "the initial value");
    neap_type given = neap_tensor_spec(tensor)->type;
    if (type != NEAP_NO_TYPE && type != given) {
        npl_fail(L, "the param is declared as %s, but its initial value is a tensor of %s",
                 neap_type_name(type), neap_type_name(given));
    }
}

static const double *optional_bound(lua_State *L, int index, const char *what, double *bound)
{
    if (lua_isnil(L, index)) {
        return NULL;
    }
    *bound = npl_check_number(L, index, what);
    return bound;
}

static int add_param(lua_State *L)
{
    enum { TYPE, MIN, MAX, DESCRIPTION };
    static const char *const names[] = {"type", "min", "max", "description", NULL};
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 4);
    npl_check(L, m, 1, NPL_GRAPH, NPL_SELF);
    const char *name = npl_check_text(L, 2, "the param's name");
    int first = npl_spread_options(L, 4, names);
    double min, max;
    neap_param_options options = {
        .size = sizeof options,
        .min = optional_bound(L, first + MIN, "option 'min'", &min),
        .max = optional_bound(L, first + MAX, "option 'max'", &max),
        .description = npl_optional_text(L, first + DESCRIPTION, "option 'description'")};
    make_initial(L, m, 3, npl_optional_type(L, first + TYPE, NEAP_NO_TYPE));

    edit e;
    begin_edit(&e, L);
    e.site.node = name;
    const neap_tensor *initial = npl_check(L, m, 3, NPL_TENSOR, "the initial value");
    return finish_with_value(
        &e, neap_graph_param(e.graph, name, initial, &options, &e.site, &e.value, &e.error));
}

static int add_constant(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    npl_collect(L, m, m->context);
    edit e;
    begin_edit(&e, L);
    neap_arg contents = npl_argument(&e.args, 2);
    return finish_with_value(&e,
                             neap_graph_constant(e.graph, &contents, &e.site, &e.value, &e.error));
}

static int add_dimension(lua_State *L)
{
    npl_take_arguments(L, 2);
    edit e;
    begin_edit(&e, L);
    const char *name = npl_check_text(L, 2, "the dimension's name");
    return finish_with_value(&e, neap_graph_dimension(e.graph, name, &e.site, &e.value, &e.error));
}

static int add_output(lua_State *L)
{
    npl_take_arguments(L, 3);
    edit e;
    begin_edit(&e, L);
    const char *name = npl_check_text(L, 2, "the output's name");
    npl_check(L, e.args.module, 3, NPL_VALUE, "an output");
    neap_arg value = npl_argument(&e.args, 3);
    finish_edit(&e, neap_graph_output(e.graph, name, value.as.value, &e.site, &e.error));
    return 0;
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

static const luaL_Reg methods[] = {{"input", add_input},
                                   {"param", add_param},
                                   {"constant", add_constant},
                                   {"dim", add_dimension},
                                   {"output", add_output},
                                   {"call", npl_call_graph},
                                   {"files", list_files},
                                   {"save", save},
                                   {"compile", npl_compile},
                                   {"inputs", npl_list_inputs},
                                   {"params", npl_list_params},
                                   {"outputs", npl_list_outputs},
                                   {0}};

static const luaL_Reg fields[] = {{"name", get_name}, {"description", get_description}, {0}};

const npl_class npl_graph_class = {NPL_GRAPH, methods, fields, NULL};
