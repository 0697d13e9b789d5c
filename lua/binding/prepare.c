/* Planning ahead, for shapes or ranges of them. */
#include "advisories.h"
#include "binding.h"
#include "calls.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include "ports.h"

/* One spec of each kind per input. */
typedef struct bounds {
    neap_spec *least, *most;
    bool has_range;
} bounds;

static bool has_key(lua_State *L, int table, const char *key)
{
    lua_pushstring(L, key);
    bool is_there = lua_rawget(L, table) != LUA_TNIL;
    lua_pop(L, 1);
    return is_there;
}

/* A size, or {min = ..., max = ...}. */
static void read_axis(lua_State *L, int index, bounds *b, size_t input, int axis)
{
    enum { MIN, MAX };
    int64_t *least = &b->least[input].shape[axis], *most = &b->most[input].shape[axis];
    if (!lua_istable(L, index)) {
        *least = *most = npl_check_size(L, index, "a size");
        return;
    }
    int first = npl_spread_options(L, index, (const char *const[]){"min", "max", NULL});
    *most = npl_check_size(L, first + MAX, "a range's 'max'");
    *least = lua_isnil(L, first + MIN) ? 0 : npl_check_size(L, first + MIN, "a range's 'min'");
    b->has_range = true;
}

/* A list of axes, or the only one. */
static void read_shape(lua_State *L, int index, bounds *b, size_t input)
{
    bool is_list = lua_type(L, index) != LUA_TNUMBER && !npl_has_names(L, index);
    int rank = b->least[input].rank = b->most[input].rank = is_list ? npl_check_rank(L, index) : 1;
    for (int axis = 0; axis < rank; axis++) {
        if (is_list) {
            lua_rawgeti(L, index, axis + 1);
        }
        read_axis(L, is_list ? lua_gettop(L) : index, b, input, axis);
    }
}

/* From a tensor, a shape, or {type = ..., shape = ...}. */
static void read_input(lua_State *L, const npl_module *m, int index, bounds *b, size_t input)
{
    enum { TYPE, SHAPE };
    if (npl_test(L, m, index)) {
        b->least[input] = b->most[input] =
            *neap_tensor_spec(npl_check(L, m, index, NPL_TENSOR, "an example of an input"));
    } else if (!npl_has_names(L, index) || has_key(L, index, "max") || has_key(L, index, "min")) {
        read_shape(L, index, b, input);
    } else {
        int first = npl_spread_options(L, index, (const char *const[]){"type", "shape", NULL});
        read_shape(L, first + SHAPE, b, input);
        b->least[input].type = b->most[input].type =
            npl_optional_type(L, first + TYPE, NEAP_NO_TYPE);
    }
    lua_settop(L, index);
}

/* An input that was left out must have only one possible shape. */
static neap_spec declared_spec(lua_State *L, const neap_port *port)
{
    neap_spec spec = {.rank = port->pattern.rank};
    if (spec.rank == NEAP_ANY_RANK) {
        npl_fail_missing(L, port);
    }
    for (int axis = 0; axis < spec.rank; axis++) {
        const neap_dimension *dimension = &port->pattern.shape[axis];
        if (dimension->name || dimension->size == NEAP_ANY_SIZE) {
            npl_fail_missing(L, port);
        }
        spec.shape[axis] = dimension->size;
    }
    return spec;
}

static void read_bounds(lua_State *L, const npl_module *m, const neap_pipeline *pipeline, bounds *b)
{
    size_t count = neap_pipeline_port_count(pipeline, NEAP_INPUTS);
    for (size_t i = 0; i < count; i++) {
        b->least[i] = b->most[i] = (neap_spec){.rank = NEAP_ANY_RANK};
    }
    if (npl_has_ports(L, NEAP_INPUTS)) {
        for (lua_pushnil(L); lua_next(L, NPL_INPUTS_AT); lua_pop(L, 1)) {
            read_input(L, m, lua_gettop(L), b, npl_find_port(L, pipeline, NEAP_INPUTS));
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (b->most[i].rank == NEAP_ANY_RANK) {
            b->least[i] = b->most[i] =
                declared_spec(L, neap_pipeline_port(pipeline, NEAP_INPUTS, i));
        }
    }
}

int npl_prepare(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, NPL_INPUTS_AT);
    neap_pipeline *pipeline = npl_hold(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF);
    const neap_context *context = neap_pipeline_context(pipeline);
    npl_collect(L, m, context);
    size_t input_count = neap_pipeline_port_count(pipeline, NEAP_INPUTS);
    size_t output_count = neap_pipeline_port_count(pipeline, NEAP_OUTPUTS);
    neap_spec *outputs =
        lua_newuserdatauv(L, (output_count + 2 * input_count) * sizeof *outputs, 0);
    bounds b = {outputs + output_count, outputs + output_count + input_count, false};
    npl_check(L, m, NPL_PIPELINE_AT, NPL_PIPELINE, NPL_SELF);
    npl_make_room(L, 3 * NEAP_MAX_RANK);
    read_bounds(L, m, pipeline, &b);

    neap_error error;
    size_t before = neap_context_memory_used(context);
    npl_call call = npl_begin_call(L, m);
    neap_status status =
        b.has_range ? neap_pipeline_prepare_range(pipeline, b.least, b.most, outputs, &error)
                    : neap_pipeline_prepare(pipeline, b.most, outputs, &error);
    npl_end_call(call);
    if (npl_must_repeat(L, m, context, status, &error)) {
        return npl_repeat(L, m, NPL_INPUTS_AT);
    }
    npl_reweigh(m, lua_touserdata(L, NPL_PIPELINE_AT), context, before);
    lua_newtable(L);
    for (size_t i = 0; i < output_count; i++) {
        npl_push_spec(L, &outputs[i]);
        lua_setfield(L, -2, neap_pipeline_port(pipeline, NEAP_OUTPUTS, i)->name);
    }
    npl_deliver_advice(L, m);
    return 1;
}
