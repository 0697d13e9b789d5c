/* Between a tensor's elements and Lua's numbers and nested tables. */
#include "binding.h"
#include "check.h"
#include "collector.h"
#include "errors.h"
#include <limits.h>

neap_tensor *npl_push_zeros(lua_State *L, npl_module *m, const neap_spec *spec)
{
    neap_error error;
    neap_tensor *tensor;
    npl_collect(L, m, m->context);
    npl_object *object = npl_new(L, m, NPL_TENSOR);
    if (neap_tensor_create(m->context, spec, &tensor, &error) != NEAP_OK) {
        npl_reclaim(L, m, m->context, &error);
        npl_try(L, neap_tensor_create(m->context, spec, &tensor, &error), &error);
    }
    npl_adopt_tensor(L, m, object, tensor);
    return tensor;
}

void npl_store_element(lua_State *L, int index, neap_tensor *tensor, int64_t position)
{
    neap_error error;
    neap_status status;
    if (lua_isinteger(L, index)) {
        status = neap_tensor_set_int(tensor, position, lua_tointeger(L, index), &error);
    } else if (lua_type(L, index) == LUA_TNUMBER) {
        status = neap_tensor_set_float(tensor, position, lua_tonumber(L, index), &error);
    } else if (lua_isboolean(L, index)) {
        status = neap_tensor_set_int(tensor, position, lua_toboolean(L, index), &error);
    } else {
        npl_fail_kind(L, index, "an element", "a number or a boolean");
    }
    npl_try(L, status, &error);
}

void npl_push_element(lua_State *L, const neap_tensor *tensor, int64_t position)
{
    neap_type type = neap_tensor_spec(tensor)->type;
    if (neap_type_is_float(type)) {
        lua_pushnumber(L, neap_tensor_get_float(tensor, position));
    } else if (type == NEAP_BOOL) {
        lua_pushboolean(L, neap_tensor_get_int(tensor, position) != 0);
    } else {
        lua_pushinteger(L, neap_tensor_get_int(tensor, position));
    }
}

/* The first entry at each depth gives the shape, and the first element the default type. */
static neap_spec measure(lua_State *L, int index)
{
    neap_spec spec = {0};
    lua_pushvalue(L, index);
    while (lua_istable(L, -1)) {
        if (spec.rank == NEAP_MAX_RANK) {
            npl_fail_nesting(L);
        }
        spec.shape[spec.rank++] = (int64_t)npl_check_list(L, -1, "a table of elements");
        lua_rawgeti(L, -1, 1);
        lua_remove(L, -2);
    }
    spec.type = lua_isboolean(L, -1) ? NEAP_BOOL : NEAP_F32;
    lua_pop(L, 1);
    return spec;
}

/* Stores what is on top of the stack, and returns the position after it. */
static int64_t store_axis(npl_timer *timer, neap_tensor *tensor, int axis, int64_t position)
{
    lua_State *L = timer->L;
    npl_tick(timer);
    const neap_spec *spec = neap_tensor_spec(tensor);
    if (axis == spec->rank) {
        if (lua_istable(L, -1)) {
            npl_fail(L, "the table is ragged: at depth %d it has both elements and tables", axis);
        }
        npl_store_element(L, -1, tensor, position);
        return position + 1;
    }
    if (!lua_istable(L, -1)) {
        npl_fail(L, "the table is ragged: at depth %d it has both tables and %s", axis,
                 npl_describe(L, lua_gettop(L)));
    }
    npl_tick_large(timer);
    lua_Integer count = (lua_Integer)npl_check_list(L, -1, "a table of elements");
    if (count != spec->shape[axis]) {
        npl_fail(L, "the table is ragged: along axis %d, one list has %I entries and another %I",
                 axis, (lua_Integer)spec->shape[axis], count);
    }
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(L, -1, i);
        position = store_axis(timer, tensor, axis + 1, position);
        lua_pop(L, 1);
    }
    return position;
}

neap_tensor *npl_push_tensor_from(lua_State *L, npl_module *m, int index, neap_type type)
{
    if (!lua_istable(L, index) && !lua_isboolean(L, index) && lua_type(L, index) != LUA_TNUMBER) {
        npl_fail_kind(L, index, "the contents", "a number, a boolean or a table");
    }
    npl_make_room(L, NEAP_MAX_RANK);
    neap_spec spec = measure(L, index);
    if (type != NEAP_NO_TYPE) {
        spec.type = type;
    }
    neap_tensor *tensor = npl_push_zeros(L, m, &spec);
    lua_pushvalue(L, index);
    npl_timer timer = npl_start_timer(L, m);
    store_axis(&timer, tensor, 0, 0);
    lua_pop(L, 1);
    return tensor;
}

static int64_t push_axis(npl_timer *timer, const neap_tensor *tensor, int axis, int64_t position)
{
    lua_State *L = timer->L;
    npl_tick(timer);
    const neap_spec *spec = neap_tensor_spec(tensor);
    if (axis == spec->rank) {
        npl_push_element(L, tensor, position);
        return position + 1;
    }
    /* A longer one grows, so that the time limit can stop it. */
    enum { MOST_AT_ONCE = 1 << 20 };
    lua_createtable(L, spec->shape[axis] < MOST_AT_ONCE ? (int)spec->shape[axis] : MOST_AT_ONCE, 0);
    for (lua_Integer i = 1; i <= spec->shape[axis]; i++) {
        position = push_axis(timer, tensor, axis + 1, position);
        lua_rawseti(L, -2, i);
    }
    return position;
}

void npl_push_elements(npl_timer *timer, const neap_tensor *tensor)
{
    lua_State *L = timer->L;
    /* Not the count of elements: [2^40, 0] has none, but would need 2^40 tables. */
    const neap_spec *spec = neap_tensor_spec(tensor);
    int64_t entries = 1;
    for (int axis = 0; axis < spec->rank && entries > 0; axis++) {
        if (spec->shape[axis] > INT_MAX / entries) {
            char text[NEAP_SPEC_TEXT];
            npl_fail(L, "a tensor of %s is too large for Lua's tables",
                     neap_spec_format(spec, text, sizeof text));
        }
        entries *= spec->shape[axis];
    }
    npl_make_room(L, NEAP_MAX_RANK);
    push_axis(timer, tensor, 0, 0);
}
