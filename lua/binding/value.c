/* Graph values: the results of nodes. */
#include "advisories.h"
#include "binding.h"
#include "errors.h"
#include "names.h"

void npl_push_value(lua_State *L, npl_module *m, int graph, const neap_value *value)
{
    npl_object *object = npl_new(L, m, NPL_VALUE);
    lua_pushvalue(L, graph);
    lua_setiuservalue(L, -2, 1);
    object->graph = lua_touserdata(L, graph);
    object->handle = (void *)value;
}

/* The pattern's names belong to the graph, so this pushes a guard for it. */
static neap_pattern describe(lua_State *L)
{
    npl_module *m = npl_enter(L);
    const neap_value *value = npl_check(L, m, 1, NPL_VALUE, NPL_SELF);
    lua_getiuservalue(L, 1, 1);
    npl_hold(L, m, -1, NPL_GRAPH, "the value's graph");
    neap_error error;
    neap_pattern pattern;
    npl_try(L, neap_value_describe(value, &pattern, &error), &error);
    return pattern;
}

static int get_type(lua_State *L)
{
    npl_push_types(L, describe(L).types);
    return 1;
}

static int get_shape(lua_State *L)
{
    neap_pattern pattern = describe(L);
    npl_push_dimensions(L, &pattern);
    return 1;
}

static int format(lua_State *L)
{
    char text[1024];
    neap_pattern pattern = describe(L);
    lua_pushfstring(L, "graph value %s", neap_pattern_format(&pattern, text, sizeof text));
    return 1;
}

static const luaL_Reg fields[] = {{"type", get_type}, {"shape", get_shape}, {0}};

static const luaL_Reg methods[] = {{"named", npl_name_value}, {"silence", npl_silence_value}, {0}};

const npl_class npl_value_class = {NPL_VALUE, methods, fields, format};
