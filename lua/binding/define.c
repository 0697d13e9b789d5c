/* neap.define_op(). The definition borrows its texts from strings that stay on the stack. */
#include "binding.h"
#include "callbacks.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "parameters.h"
#include <string.h>

static bool is_among(const luaL_Reg *members, const char *name)
{
    while (members && members->name && strcmp(members->name, name) != 0) {
        members++;
    }
    return members && members->name;
}

/* Scripts were free to give operations these names before the module had a use for them. */
static bool gives_way(const char *name)
{
    return is_among(npl_advice_functions, name) || strcmp(name, "named") == 0 ||
           strcmp(name, "devices") == 0;
}

/* The engine knows the operations' names, but not those of the module's functions and methods. */
static void check_name(lua_State *L, const char *name)
{
    const npl_class *const classes[] = {&npl_tensor_class, &npl_value_class, &npl_graph_class};
    int top = lua_gettop(L);
    npl_push_module_table(L);
    lua_pushstring(L, name);
    bool is_taken = lua_rawget(L, -2) != LUA_TNIL && !npl_is_operation(L, -1);
    lua_settop(L, top);
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        is_taken |= is_among(classes[i]->methods, name) || is_among(classes[i]->fields, name);
    }
    if ((is_taken && !gives_way(name)) || strcmp(name, "close") == 0) {
        npl_fail(L, "an operation cannot be named '%s', as a function, method or field is", name);
    }
}

static bool has_function(lua_State *L, int index, const char *what)
{
    if (!lua_isnil(L, index) && !lua_isfunction(L, index)) {
        npl_fail_kind(L, index, what, "a function");
    }
    return lua_isfunction(L, index);
}

static int keep_functions(lua_State *L, int work, int shape)
{
    lua_createtable(L, NPL_SHAPE, 0);
    lua_pushvalue(L, work);
    lua_rawseti(L, -2, NPL_WORK);
    lua_pushvalue(L, shape);
    lua_rawseti(L, -2, NPL_SHAPE);
    return luaL_ref(L, LUA_REGISTRYINDEX);
}

static int drop_functions(lua_State *L)
{
    luaL_unref(L, LUA_REGISTRYINDEX, ((const npl_callbacks *)lua_touserdata(L, 1))->functions);
    return 0;
}

static void free_callbacks(npl_callbacks *callbacks)
{
    npl_release_gate(callbacks->gate);
    neap_free(callbacks);
}

/* Unless this comes from pruning, the state has closed, and the gate with it. */
static void release_callbacks(void *user)
{
    (void)npl_call_back(((npl_callbacks *)user)->gate, drop_functions, user, NULL);
    free_callbacks(user);
}

/* A callback or a finalizer may have interrupted a call that holds an old definition. */
static void prune(lua_State *L, npl_module *m)
{
    if (m->caller || npl_is_in_finalizer(L)) {
        return;
    }
    npl_forget_plans(m);
    npl_call call = npl_begin_call(L, m);
    neap_operations_prune(m->context);
    npl_end_call(call);
}

static void submit(lua_State *L, npl_module *m, neap_definition definition, npl_callbacks callbacks)
{
    neap_error error;
    neap_status status = neap_allocate(m->context, sizeof callbacks, &definition.user, &error);
    if (status == NEAP_OK) {
        callbacks.gate = npl_retain_gate(m->gate);
        memcpy(definition.user, &callbacks, sizeof callbacks);
        definition.release = release_callbacks;
        status = neap_operation_define(m->context, &definition, NULL, &error);
        if (status != NEAP_OK) {
            free_callbacks(definition.user);
        }
    }
    if (status != NEAP_OK) {
        luaL_unref(L, LUA_REGISTRYINDEX, callbacks.functions);
        npl_raise(L, &error);
    }
}

static int define(lua_State *L)
{
    enum { BUILD, RUN, SHAPE, PARAMETERS, RESULTS, HELP };
    static const char *const names[] = {"build",   "run",  "shape", "parameters",
                                        "results", "help", NULL};
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    const char *name = npl_check_text(L, 1, "the operation's name");
    check_name(L, name);
    int first = npl_spread_options(L, 2, names);
    neap_parameter parameters[NEAP_MAX_PARAMETERS];
    neap_definition definition = {
        .size = sizeof definition,
        .name = name,
        .help = npl_optional_text(L, first + HELP, "the help"),
        .results = npl_optional_words(L, first + RESULTS, "the results"),
        .parameters = parameters,
        .build = has_function(L, first + BUILD, "'build'") ? npl_build : NULL,
        .shape = has_function(L, first + SHAPE, "'shape'") ? npl_shape : NULL,
        .run = has_function(L, first + RUN, "'run'") ? npl_compute : NULL,
        .on_caller = true,
        .keeps_tensors = true,
        .replaces = true};
    if (!definition.build == !definition.run) {
        npl_fail(L, "operation '%s' needs either a function 'build' or a function 'run'", name);
    }
    int work = first + (definition.build ? BUILD : RUN);
    npl_callbacks callbacks = {.takes_graph = !lua_isnil(L, first + PARAMETERS)};
    definition.parameter_count = lua_isnil(L, first + PARAMETERS)
                                     ? npl_infer_parameters(L, work, parameters)
                                     : npl_read_parameters(L, first + PARAMETERS, parameters);
    const neap_operation *old;
    bool replaces = neap_context_operation_find(m->context, name, &old, NULL) == NEAP_OK;
    callbacks.functions = keep_functions(L, work, first + SHAPE);
    submit(L, m, definition, callbacks);
    if (replaces) {
        prune(L, m);
    }

    npl_push_module_table(L);
    if (gives_way(name)) {
        npl_set_text(L, name, NULL);
        npl_remove_method(L, m, name);
    }
    lua_getfield(L, -1, name);
    return 1;
}

const luaL_Reg npl_definition_functions[] = {{"define_op", define}, {0}};
