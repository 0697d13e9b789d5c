/* Types and shapes that may be partly open, and the ports that have them. */
#include "binding.h"
#include "check.h"
#include "errors.h"
#include <math.h>

static unsigned check_types(lua_State *L, int index)
{
    if (lua_isnil(L, index)) {
        return 0;
    }
    if (!lua_istable(L, index)) {
        return NEAP_TYPE_BIT(npl_check_type(L, index));
    }
    unsigned types = 0;
    size_t count = npl_check_list(L, index, "the types");
    if (count == 0) {
        npl_fail(L, "the list of types is empty; nil accepts any type");
    }
    for (size_t i = 1; i <= count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i);
        types |= NEAP_TYPE_BIT(npl_check_type(L, -1));
        lua_pop(L, 1);
    }
    return types;
}

static neap_dimension check_dimension(lua_State *L, int index)
{
    if (lua_type(L, index) == LUA_TSTRING) {
        return (neap_dimension){NEAP_ANY_SIZE, npl_check_text(L, index, "a dimension's name")};
    }
    if (lua_type(L, index) != LUA_TNUMBER) {
        npl_fail_kind(L, index, "a dimension", "a size or a name");
    }
    return (neap_dimension){.size = npl_check_integer(L, index, "a size")};
}

neap_pattern npl_check_pattern(lua_State *L, int types, int shape)
{
    neap_pattern pattern = {.types = check_types(L, types), .rank = NEAP_ANY_RANK};
    if (lua_isnil(L, shape)) {
        return pattern;
    }
    pattern.rank = npl_check_rank(L, shape);
    for (int axis = 0; axis < pattern.rank; axis++) {
        lua_rawgeti(L, shape, axis + 1);
        pattern.shape[axis] = check_dimension(L, -1);
        lua_pop(L, 1);
    }
    return pattern;
}

void npl_push_types(lua_State *L, unsigned types)
{
    if (types == 0) {
        lua_pushnil(L);
        return;
    }
    lua_Integer count = 0;
    lua_newtable(L);
    for (int type = NEAP_BOOL; type <= NEAP_F64; type++) {
        if (types & NEAP_TYPE_BIT(type)) {
            lua_pushstring(L, neap_type_name((neap_type)type));
            lua_rawseti(L, -2, ++count);
        }
    }
    if (count == 1) {
        lua_rawgeti(L, -1, 1);
        lua_remove(L, -2);
    }
}

void npl_push_dimensions(lua_State *L, const neap_pattern *pattern)
{
    if (pattern->rank == NEAP_ANY_RANK) {
        lua_pushnil(L);
        return;
    }
    lua_createtable(L, pattern->rank, 0);
    for (int axis = 0; axis < pattern->rank; axis++) {
        if (pattern->shape[axis].name) {
            lua_pushstring(L, pattern->shape[axis].name);
        } else {
            lua_pushinteger(L, pattern->shape[axis].size);
        }
        lua_rawseti(L, -2, axis + 1);
    }
}

void npl_push_shape(lua_State *L, const neap_spec *spec)
{
    neap_pattern pattern = {.rank = spec->rank};
    for (int axis = 0; axis < spec->rank; axis++) {
        pattern.shape[axis].size = spec->shape[axis];
    }
    npl_push_dimensions(L, &pattern);
}

void npl_push_spec(lua_State *L, const neap_spec *spec)
{
    lua_newtable(L);
    npl_set_text(L, "type", neap_type_name(spec->type));
    npl_push_shape(L, spec);
    lua_setfield(L, -2, "shape");
}

static void set_param_fields(npl_timer *timer, const neap_port *port)
{
    lua_State *L = timer->L;
    npl_push_elements(timer, port->initial);
    lua_setfield(L, -2, "default");
    if (isfinite(port->min)) {
        npl_set_number(L, "min", port->min);
    }
    if (isfinite(port->max)) {
        npl_set_number(L, "max", port->max);
    }
    if (port->description && port->description[0]) {
        npl_set_text(L, "description", port->description);
    }
}

static int list_ports(lua_State *L, neap_port_kind kind)
{
    npl_module *m = npl_enter(L);
    const npl_object *object = npl_test(L, m, 1);
    bool is_pipeline = object && object->kind == NPL_PIPELINE;
    const void *owner = npl_hold(L, m, 1, is_pipeline ? NPL_PIPELINE : NPL_GRAPH, NPL_SELF);
    size_t count =
        is_pipeline ? neap_pipeline_port_count(owner, kind) : neap_graph_port_count(owner, kind);
    npl_timer timer = npl_start_timer(L, m);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        npl_tick(&timer);
        const neap_port *port =
            is_pipeline ? neap_pipeline_port(owner, kind, i) : neap_graph_port(owner, kind, i);
        lua_newtable(L);
        npl_set_text(L, "name", port->name);
        npl_push_types(L, port->pattern.types);
        lua_setfield(L, -2, "type");
        npl_push_dimensions(L, &port->pattern);
        lua_setfield(L, -2, "shape");
        if (kind == NEAP_PARAMS) {
            set_param_fields(&timer, port);
        }
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

int npl_list_inputs(lua_State *L)
{
    return list_ports(L, NEAP_INPUTS);
}

int npl_list_params(lua_State *L)
{
    return list_ports(L, NEAP_PARAMS);
}

int npl_list_outputs(lua_State *L)
{
    return list_ports(L, NEAP_OUTPUTS);
}

int npl_list_states(lua_State *L)
{
    return list_ports(L, NEAP_STATES);
}
