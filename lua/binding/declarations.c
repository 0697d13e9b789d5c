/* Declaring a graph's inputs, params, constants, state and outputs. */
#include "binding.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "names.h"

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

int npl_add_input(lua_State *L)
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
static void make_initial(lua_State *L, npl_module *m, int index, neap_type type, const char *what)
{
    if (!npl_test(L, m, index)) {
        npl_push_tensor_from(L, m, index, type);
        lua_replace(L, index);
        return;
    }
    const neap_tensor *tensor = npl_check(L, m, index, NPL_TENSOR, "the initial value");
    neap_type given = neap_tensor_spec(tensor)->type;
    if (type != NEAP_NO_TYPE && type != given) {
        npl_fail(L, "the %s is declared as %s, but its initial value is a tensor of %s", what,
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

int npl_add_param(lua_State *L)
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
    make_initial(L, m, 3, npl_optional_type(L, first + TYPE, NEAP_NO_TYPE), "param");

    edit e;
    begin_edit(&e, L);
    e.site.node = name;
    const neap_tensor *initial = npl_check(L, m, 3, NPL_TENSOR, "the initial value");
    return finish_with_value(
        &e, neap_graph_param(e.graph, name, initial, &options, &e.site, &e.value, &e.error));
}

int npl_add_state(lua_State *L)
{
    enum { TYPE, SHAPE };
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 4);
    npl_check(L, m, 1, NPL_GRAPH, NPL_SELF);
    const char *name = npl_check_text(L, 2, "the state's name");
    int first = npl_spread_options(L, 4, (const char *const[]){"type", "shape", NULL});
    make_initial(L, m, 3, npl_optional_type(L, first + TYPE, NEAP_NO_TYPE), "state");
    neap_pattern pattern = npl_check_pattern(L, first + TYPE, first + SHAPE);

    edit e;
    begin_edit(&e, L);
    e.site.node = name;
    const neap_tensor *initial = npl_check(L, m, 3, NPL_TENSOR, "the initial value");
    return finish_with_value(
        &e, pattern.rank == NEAP_ANY_RANK
                ? neap_graph_state(e.graph, name, initial, &e.site, &e.value, &e.error)
                : neap_graph_shaped_state(e.graph, name, initial, pattern.rank, pattern.shape,
                                          &e.site, &e.value, &e.error));
}

int npl_add_update(lua_State *L)
{
    npl_take_arguments(L, 3);
    edit e;
    begin_edit(&e, L);
    npl_check(L, e.args.module, 2, NPL_VALUE, "the state to update");
    neap_arg state = npl_argument(&e.args, 2);
    neap_arg next = npl_argument(&e.args, 3);
    npl_label_arguments(L, e.args.module, 3, 3);
    neap_status status = NEAP_OK;
    if (next.kind == NEAP_ARG_VALUE) {
        e.value = next.as.value;
    } else {
        status = neap_graph_constant(e.graph, &next, &e.site, &e.value, &e.error);
    }
    if (status == NEAP_OK) {
        status = neap_graph_update(e.graph, state.as.value, e.value, &e.site, &e.error);
    }
    finish_edit(&e, status);
    return 0;
}

int npl_add_constant(lua_State *L)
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

int npl_add_dimension(lua_State *L)
{
    npl_take_arguments(L, 2);
    edit e;
    begin_edit(&e, L);
    const char *name = npl_check_text(L, 2, "the dimension's name");
    return finish_with_value(&e, neap_graph_dimension(e.graph, name, &e.site, &e.value, &e.error));
}

int npl_add_output(lua_State *L)
{
    npl_take_arguments(L, 3);
    edit e;
    begin_edit(&e, L);
    const char *name = npl_check_text(L, 2, "the output's name");
    npl_check(L, e.args.module, 3, NPL_VALUE, "an output");
    neap_arg value = npl_argument(&e.args, 3);
    npl_label_arguments(L, e.args.module, 3, 3);
    finish_edit(&e, neap_graph_output(e.graph, name, value.as.value, &e.site, &e.error));
    return 0;
}
