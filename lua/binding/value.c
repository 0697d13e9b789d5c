/* Graph values: the results of nodes. */
#include "binding.h"
#include "errors.h"

void nl_push_value(lua_State *L, nl_module *m, int graph, const neap_value *value)
{
    nl_object *object = nl_new(L, m, NL_VALUE);
    lua_pushvalue(L, graph);
    lua_setiuservalue(L, -2, 1);
    object->graph = lua_touserdata(L, graph);
    object->handle = (void *)value;
}

/* The pattern's names belong to the graph, so this pushes a guard for it. */
static neap_pattern describe(lua_State *L)
{
    nl_module *m = nl_enter(L);
    const neap_value *value = nl_check(L, m, 1, NL_VALUE, NL_SELF);
    lua_getiuservalue(L, 1, 1);
    nl_hold(L, m, -1, NL_GRAPH, "the value's graph");
    neap_error error;
    neap_pattern pattern;
    nl_try(L, neap_value_describe(value, &pattern, &error), &error);
    return pattern;
}

static int get_type(lua_State *L)
{
    nl_push_types(L, describe(L).types);
    return 1;
}

static int get_shape(lua_State *L)
{
    neap_pattern pattern = describe(L);
    nl_push_dimensions(L, &pattern);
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

const nl_class nl_value_class = {NL_VALUE, NULL, fields, format};
