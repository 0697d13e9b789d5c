/* Preparing and running a pipeline. A run into given outputs makes no garbage. */
#include "binding.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include <string.h>

/* Where the arguments are. */
enum { PIPELINE = 1, INPUTS, OUTPUTS };

static const char *port_word(neap_port_kind kind)
{
    return kind == NEAP_INPUTS ? "input" : "output";
}

/* Whether there is a table to walk. */
static bool check_ports_table(lua_State *L, int index, neap_port_kind kind)
{
    if (!lua_isnil(L, index) && !lua_istable(L, index)) {
        npl_fail_kind(L, index, kind == NEAP_INPUTS ? "the inputs" : "the outputs",
                      "a table by name");
    }
    return lua_istable(L, index);
}

/* The port that the key of the current entry of lua_next() names. */
static size_t find_port(lua_State *L, const neap_pipeline *pipeline, neap_port_kind kind)
{
    const char *name =
        npl_check_text(L, -2, kind == NEAP_INPUTS ? "an input's name" : "an output's name");
    neap_error error;
    size_t index;
    npl_try(L, neap_pipeline_find(pipeline, kind, name, &index, &error), &error);
    return index;
}

static _Noreturn void fail_missing(lua_State *L, const neap_port *port)
{
    char text[1024];
    npl_fail(L, "input '%s' is missing; it takes %s", port->name,
             neap_pattern_format(&port->pattern, text, sizeof text));
}

typedef struct ports {
    neap_tensor **tensors; /* NULL where none was given */
    size_t count;
    size_t missing;
} ports;

static ports read_tensors(npl_arguments *args, const neap_pipeline *pipeline, neap_port_kind kind,
                          int table)
{
    lua_State *L = args->L;
    size_t count = neap_pipeline_port_count(pipeline, kind);
    ports found = {npl_scratch(args, count, sizeof(neap_tensor *)), count, count};
    for (size_t i = 0; i < count; i++) {
        found.tensors[i] = NULL;
    }
    if (!check_ports_table(L, table, kind)) {
        return found;
    }
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        size_t index = find_port(L, pipeline, kind);
        const npl_object *object = npl_test(L, args->module, -1);
        if (!object || object->kind != NPL_TENSOR) {
            int entry = lua_gettop(L);
            npl_fail_kind(L, entry,
                          lua_pushfstring(L, "%s '%s'", port_word(kind), lua_tostring(L, -2)),
                          "a tensor");
        }
        found.missing -= found.tensors[index] == NULL;
        found.tensors[index] = npl_handle(L, object);
    }
    return found;
}

static neap_tensor **read_inputs(npl_arguments *args, const neap_pipeline *pipeline)
{
    ports inputs = read_tensors(args, pipeline, NEAP_INPUTS, INPUTS);
    for (size_t i = 0; inputs.missing && i < inputs.count; i++) {
        if (!inputs.tensors[i]) {
            fail_missing(args->L, neap_pipeline_port(pipeline, NEAP_INPUTS, i));
        }
    }
    return inputs.tensors;
}

/* `made` is NULL if every output was given. Otherwise it receives the new ones. */
static void run_on(npl_arguments *args, neap_pipeline *pipeline, ports outputs, npl_batch *made)
{
    neap_tensor **inputs = read_inputs(args, pipeline);
    neap_tensor **places = outputs.tensors;
    if (made) {
        places = npl_scratch(args, outputs.count, sizeof *places);
        memcpy(places, outputs.tensors, outputs.count * sizeof *places);
    }
    neap_error error;
    const neap_context *context = neap_pipeline_context(pipeline);
    size_t before = neap_context_memory_used(context);
    neap_status status = neap_pipeline_run(pipeline, inputs, places, &error);
    for (size_t i = 0; made && status == NEAP_OK && i < outputs.count; i++) {
        if (!outputs.tensors[i]) {
            made->tensors[i] = places[i];
            before += npl_tensor_weight(places[i]);
        }
    }
    npl_reweigh(args->module, lua_touserdata(args->L, PIPELINE), context, before);
    npl_arguments_end(args->module);
    npl_try(args->L, status, &error);
}

static void run_making_outputs(lua_State *L, npl_module *m)
{
    neap_pipeline *pipeline = npl_hold(L, m, PIPELINE, NPL_PIPELINE, NPL_SELF);
    npl_collect(L, m, neap_pipeline_context(pipeline));
    if (lua_isnil(L, OUTPUTS)) {
        lua_newtable(L);
        lua_replace(L, OUTPUTS);
    }
    npl_batch *made = npl_fill_batch(L, m, npl_guard(L, m, NPL_BATCH),
                                     neap_pipeline_port_count(pipeline, NEAP_OUTPUTS));
    npl_check(L, m, PIPELINE, NPL_PIPELINE, NPL_SELF);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    run_on(&args, pipeline, read_tensors(&args, pipeline, NEAP_OUTPUTS, OUTPUTS), made);

    for (size_t i = 0; i < made->count; i++) {
        if (made->tensors[i]) {
            lua_pushstring(L, neap_pipeline_port(pipeline, NEAP_OUTPUTS, i)->name);
            npl_object *object = npl_new(L, m, NPL_TENSOR);
            npl_adopt_tensor(L, m, object, neap_tensor_retain(made->tensors[i]));
            lua_rawset(L, OUTPUTS);
        }
    }
}

int npl_run(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, OUTPUTS);
    neap_pipeline *pipeline = npl_check(L, m, PIPELINE, NPL_PIPELINE, NPL_SELF);
    npl_arguments args;
    npl_arguments_begin(&args, L, m);
    ports outputs = read_tensors(&args, pipeline, NEAP_OUTPUTS, OUTPUTS);
    if (outputs.missing || lua_isnil(L, OUTPUTS)) {
        run_making_outputs(L, m);
    } else {
        run_on(&args, pipeline, outputs, NULL);
    }
    lua_pushvalue(L, OUTPUTS);
    return 1;
}

/* From a tensor, a shape, or {type = ..., shape = ...}. */
static neap_spec read_spec(lua_State *L, const npl_module *m, int index)
{
    enum { TYPE, SHAPE };
    if (npl_test(L, m, index)) {
        return *neap_tensor_spec(npl_check(L, m, index, NPL_TENSOR, "an example of an input"));
    }
    if (!npl_has_names(L, index)) {
        return npl_check_shape(L, index);
    }
    int first = npl_spread_options(L, index, (const char *const[]){"type", "shape", NULL});
    neap_spec spec = npl_check_shape(L, first + SHAPE);
    spec.type = npl_optional_type(L, first + TYPE, NEAP_NO_TYPE);
    lua_settop(L, first - 1);
    return spec;
}

/* An input that was left out must have only one possible shape. */
static neap_spec declared_spec(lua_State *L, const neap_port *port)
{
    neap_spec spec = {.rank = port->pattern.rank};
    if (spec.rank == NEAP_ANY_RANK) {
        fail_missing(L, port);
    }
    for (int axis = 0; axis < spec.rank; axis++) {
        const neap_dimension *dimension = &port->pattern.shape[axis];
        if (dimension->name || dimension->size == NEAP_ANY_SIZE) {
            fail_missing(L, port);
        }
        spec.shape[axis] = dimension->size;
    }
    return spec;
}

static void read_specs(lua_State *L, const npl_module *m, const neap_pipeline *pipeline,
                       neap_spec *specs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        specs[i].rank = NEAP_ANY_RANK;
    }
    if (check_ports_table(L, INPUTS, NEAP_INPUTS)) {
        for (lua_pushnil(L); lua_next(L, INPUTS); lua_pop(L, 1)) {
            size_t index = find_port(L, pipeline, NEAP_INPUTS);
            specs[index] = read_spec(L, m, lua_gettop(L));
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (specs[i].rank == NEAP_ANY_RANK) {
            specs[i] = declared_spec(L, neap_pipeline_port(pipeline, NEAP_INPUTS, i));
        }
    }
}

int npl_prepare(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, INPUTS);
    neap_pipeline *pipeline = npl_hold(L, m, PIPELINE, NPL_PIPELINE, NPL_SELF);
    const neap_context *context = neap_pipeline_context(pipeline);
    npl_collect(L, m, context);
    size_t input_count = neap_pipeline_port_count(pipeline, NEAP_INPUTS);
    size_t output_count = neap_pipeline_port_count(pipeline, NEAP_OUTPUTS);
    neap_spec *inputs = lua_newuserdatauv(L, (input_count + output_count) * sizeof *inputs, 0);
    neap_spec *outputs = inputs + input_count;
    npl_check(L, m, PIPELINE, NPL_PIPELINE, NPL_SELF);
    read_specs(L, m, pipeline, inputs, input_count);

    neap_error error;
    size_t before = neap_context_memory_used(context);
    npl_try(L, neap_pipeline_prepare(pipeline, inputs, outputs, &error), &error);
    npl_reweigh(m, lua_touserdata(L, PIPELINE), context, before);
    lua_newtable(L);
    for (size_t i = 0; i < output_count; i++) {
        lua_newtable(L);
        npl_set_text(L, "type", neap_type_name(outputs[i].type));
        npl_push_shape(L, &outputs[i]);
        lua_setfield(L, -2, "shape");
        lua_setfield(L, -2, neap_pipeline_port(pipeline, NEAP_OUTPUTS, i)->name);
    }
    return 1;
}
