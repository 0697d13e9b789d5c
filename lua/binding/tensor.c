/* Making tensors, and their fields and methods. */
#include "binding.h"
#include "check.h"
#include "errors.h"
#include "loans.h"
#include <string.h>

static int from_table(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    npl_push_tensor_from(L, m, 1, npl_optional_type(L, 2, NEAP_NO_TYPE));
    return 1;
}

static int zeros(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    neap_spec spec = npl_check_shape(L, 1);
    spec.type = npl_optional_type(L, 2, NEAP_F32);
    npl_push_zeros(L, m, &spec);
    return 1;
}

static int full(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 3);
    neap_spec spec = npl_check_shape(L, 1);
    spec.type = npl_optional_type(L, 3, lua_isboolean(L, 2) ? NEAP_BOOL : NEAP_F32);
    neap_tensor *element = npl_push_zeros(L, m, &(neap_spec){.type = spec.type});
    npl_store_element(L, 2, element, 0);

    neap_tensor *tensor = npl_push_zeros(L, m, &spec);
    char *bytes = neap_tensor_edit(tensor);
    size_t total = neap_tensor_bytes(tensor);
    if (total > 0) {
        neap_tensor_copy_out(element, bytes);
    }
    for (size_t done = neap_tensor_bytes(element); done < total; done *= 2) {
        memcpy(bytes + done, bytes, done < total - done ? done : total - done);
    }
    return 1;
}

/* In a double, so that it cannot overflow. It is exact for the length of any string. */
static double bytes_of(const neap_spec *spec)
{
    double bytes = (double)neap_type_size(spec->type);
    for (int axis = 0; axis < spec->rank; axis++) {
        bytes *= (double)spec->shape[axis];
    }
    return bytes;
}

static int from_bytes(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 3);
    if (lua_type(L, 1) != LUA_TSTRING) {
        npl_fail_kind(L, 1, "the bytes", "a string");
    }
    size_t length;
    const char *bytes = lua_tolstring(L, 1, &length);
    neap_type type = npl_check_type(L, 2);
    neap_spec spec = npl_check_shape(L, 3);
    spec.type = type;
    if (bytes_of(&spec) != (double)length) {
        char text[NEAP_SPEC_TEXT];
        lua_Integer needed = LUA_MAXINTEGER;
        bool fits = lua_numbertointeger(bytes_of(&spec), &needed);
        npl_fail(L, "%s takes %s%I bytes, but the string has %I",
                 neap_spec_format(&spec, text, sizeof text), fits ? "" : "over ", needed,
                 (lua_Integer)length);
    }
    neap_error error;
    npl_try(L, neap_tensor_copy_in(npl_push_zeros(L, m, &spec), bytes, &error), &error);
    return 1;
}

static neap_tensor *self(lua_State *L)
{
    return npl_check(L, npl_enter(L), 1, NPL_TENSOR, NPL_SELF);
}

/* The calls that read elements could only log a failure of the device. */
static const neap_tensor *fetched(lua_State *L, const neap_tensor *tensor)
{
    neap_error error;
    npl_try(L, neap_tensor_fetch(tensor, &error), &error);
    return tensor;
}

static int get_shape(lua_State *L)
{
    neap_spec spec = *neap_tensor_spec(self(L));
    npl_push_shape(L, &spec);
    return 1;
}

static int get_type(lua_State *L)
{
    lua_pushstring(L, neap_type_name(neap_tensor_spec(self(L))->type));
    return 1;
}

static int get_device(lua_State *L)
{
    lua_pushstring(L, neap_tensor_device(self(L)));
    return 1;
}

static int get_read_only(lua_State *L)
{
    lua_pushboolean(L, neap_tensor_is_read_only(self(L)));
    return 1;
}

/* The position that the `count` arguments after the tensor name. */
static int64_t check_position(lua_State *L, const neap_tensor *tensor, int count)
{
    const neap_spec *spec = neap_tensor_spec(tensor);
    if (count != spec->rank) {
        char text[NEAP_SPEC_TEXT];
        npl_fail(L, "an element of %s takes %d %s, not %d",
                 neap_spec_format(spec, text, sizeof text), spec->rank,
                 spec->rank == 1 ? "index" : "indices", count);
    }
    int64_t index[NEAP_MAX_RANK];
    for (int axis = 0; axis < count; axis++) {
        index[axis] = npl_check_integer(L, axis + 2, "an index");
    }
    neap_error error;
    int64_t position;
    npl_try(L, neap_tensor_position(tensor, index, count, &position, &error), &error);
    return position;
}

static void count_element(lua_State *L, npl_module *m, const neap_tensor *tensor, bool writes)
{
    if (m->loops.elements_left-- == 0) {
        npl_sample_element(L, m, tensor, writes);
    }
}

static int get(lua_State *L)
{
    npl_module *m = npl_enter(L);
    const neap_tensor *tensor = fetched(L, npl_check(L, m, 1, NPL_TENSOR, NPL_SELF));
    npl_push_element(L, tensor, check_position(L, tensor, lua_gettop(L) - 1));
    count_element(L, m, tensor, false);
    return 1;
}

static int set(lua_State *L)
{
    npl_module *m = npl_enter(L);
    neap_tensor *tensor = npl_check(L, m, 1, NPL_TENSOR, NPL_SELF);
    if (lua_gettop(L) < 2) {
        npl_fail(L, "set takes the indices and then the value");
    }
    npl_store_element(L, lua_gettop(L), tensor, check_position(L, tensor, lua_gettop(L) - 2));
    count_element(L, m, tensor, true);
    return 0;
}

static int item(lua_State *L)
{
    const neap_tensor *tensor = self(L);
    npl_take_arguments(L, 1);
    if (neap_tensor_count(tensor) != 1) {
        char text[NEAP_SPEC_TEXT];
        npl_fail(L, "item needs a tensor of one element, not %s",
                 neap_spec_format(neap_tensor_spec(tensor), text, sizeof text));
    }
    npl_push_element(L, fetched(L, tensor), 0);
    return 1;
}

static int copy(lua_State *L)
{
    npl_take_arguments(L, 1);
    neap_spec spec = *neap_tensor_spec(self(L));
    neap_tensor *made = npl_push_zeros(L, npl_enter(L), &spec);
    neap_tensor_copy_out(fetched(L, self(L)), neap_tensor_edit(made));
    return 1;
}

static int to_table(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 1);
    fetched(L, self(L));
    /* Making tables runs finalizers, and one of them may lead the host to detach. */
    if (npl_test(L, m, 1)->loan) {
        copy(L);
        lua_toclose(L, -1);
    }
    npl_timer timer = npl_start_timer(L, m);
    npl_push_elements(&timer, npl_hold(L, m, -1, NPL_TENSOR, NPL_SELF));
    return 1;
}

static int to_bytes(lua_State *L)
{
    npl_take_arguments(L, 1);
    const neap_tensor *tensor = fetched(L, self(L));
    size_t length = neap_tensor_bytes(tensor);
    if (length > 0 && neap_tensor_is_contiguous(tensor)) {
        lua_pushlstring(L, neap_tensor_data(tensor), length);
        return 1;
    }
    char *bytes = lua_newuserdatauv(L, length, 0);
    neap_tensor_copy_out(self(L), bytes);
    lua_pushlstring(L, bytes, length);
    return 1;
}

static int format(lua_State *L)
{
    char text[NEAP_TENSOR_TEXT];
    lua_pushstring(L, neap_tensor_format(fetched(L, self(L)), text, sizeof text));
    return 1;
}

const luaL_Reg npl_tensor_functions[] = {
    {"tensor", from_table}, {"zeros", zeros}, {"full", full}, {"from_bytes", from_bytes}, {0}};

static const luaL_Reg methods[] = {
    {"get", get},        {"set", set},          {"item", item}, {"totable", to_table},
    {"bytes", to_bytes}, {"to", npl_to_device}, {"copy", copy}, {0}};

static const luaL_Reg fields[] = {{"shape", get_shape},
                                  {"type", get_type},
                                  {"device", get_device},
                                  {"read_only", get_read_only},
                                  {0}};

const npl_class npl_tensor_class = {NPL_TENSOR, methods, fields, format};
