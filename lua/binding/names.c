#include "names.h"
#include "check.h"
#include "errors.h"
#include <neap/label.h>
#include <stdio.h>
#include <string.h>

typedef void visitor(lua_State *L, const char *name, void *user);

/* Each value is on top of the stack in turn, and one that hides another comes after it. */
static void visit_variables(lua_State *L, lua_Debug *frame, visitor *visit, void *user)
{
    const char *name;
    lua_getinfo(L, "f", frame);
    for (int i = 1; (name = lua_getupvalue(L, -1, i)) != NULL; i++) {
        visit(L, name, user);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
    for (int i = 1; (name = lua_getlocal(L, frame, i)) != NULL; i++) {
        bool is_temporary = name[0] == '(';
        if (!is_temporary) {
            visit(L, name, user);
        }
        lua_pop(L, 1);
    }
}

typedef struct search {
    int index;
    const char *found;
} search;

static void compare_variable(lua_State *L, const char *name, void *user)
{
    search *wanted = user;
    wanted->found = lua_rawequal(L, -1, wanted->index) ? name : wanted->found;
}

const char *npl_variable_of(lua_State *L, lua_Debug *frame, int index)
{
    search wanted = {index, NULL};
    visit_variables(L, frame, compare_variable, &wanted);
    return wanted.found;
}

const char *npl_any_variable_of(lua_State *L, lua_Debug *frame, int index)
{
    enum { MOST_GLOBALS = 500 };
    const char *found = npl_variable_of(L, frame, index);
    int top = lua_gettop(L);
    lua_pushglobaltable(L);
    lua_pushnil(L);
    for (int i = 0; !found && i < MOST_GLOBALS && lua_next(L, top + 1); i++) {
        bool is_it = lua_type(L, -2) == LUA_TSTRING && lua_rawequal(L, -1, index);
        found = is_it ? lua_tostring(L, -2) : NULL;
        lua_pop(L, 1);
    }
    lua_settop(L, top);
    return found;
}

static void append(char name[NPL_NODE_TEXT], const char *text)
{
    size_t length = strlen(name);
    (void)snprintf(name + length, NPL_NODE_TEXT - length, "%s", text);
}

void npl_name_call(lua_State *L, lua_Debug *frame, const char *operation, int first, int last,
                   char name[NPL_NODE_TEXT])
{
    enum { MOST_NAMED_OPERANDS = 3 };
    const char *variables[MOST_NAMED_OPERANDS];
    int count = 0;
    for (int i = 0; i < MOST_NAMED_OPERANDS && first + i <= last; i++) {
        bool is_object = lua_type(L, first + i) == LUA_TUSERDATA;
        variables[i] = is_object ? npl_variable_of(L, frame, first + i) : NULL;
        count = variables[i] ? i + 1 : count;
    }
    name[0] = '\0';
    append(name, operation);
    for (int i = 0; i < count; i++) {
        append(name, i == 0 ? "(" : ", ");
        append(name, variables[i] ? variables[i] : "_");
    }
    append(name, count ? ")" : "");
}

static const npl_object *open_value(lua_State *L, const npl_module *m, int index)
{
    const npl_object *object = npl_test(L, m, index);
    return object && object->kind == NPL_VALUE && !npl_ending(object) ? object : NULL;
}

static void label(lua_State *L, const npl_object *value, const char *name)
{
    neap_error error;
    npl_try(L, neap_graph_label(value->graph->handle, name, value->handle, &error), &error);
}

void npl_label_arguments(lua_State *L, const npl_module *m, int first, int last)
{
    lua_Debug frame;
    bool has_frame = npl_caller(L, &frame).file != NULL;
    for (int i = first; has_frame && i <= last; i++) {
        const npl_object *value = open_value(L, m, i);
        const char *name = value ? npl_variable_of(L, &frame, i) : NULL;
        if (name) {
            label(L, value, name);
        }
    }
}

typedef struct labelling {
    const npl_module *module;
    const neap_graph *graph;
} labelling;

static void label_variable(lua_State *L, const char *name, void *user)
{
    const labelling *wanted = user;
    const npl_object *value = open_value(L, wanted->module, -1);
    if (value && value->graph->handle == wanted->graph) {
        label(L, value, name);
    }
}

void npl_label_variables(lua_State *L, const npl_module *m, const neap_graph *graph)
{
    lua_Debug frame;
    if (npl_caller(L, &frame).file) {
        visit_variables(L, &frame, label_variable, &(labelling){m, graph});
    }
}

int npl_name_value(lua_State *L)
{
    npl_module *m = npl_enter(L);
    npl_take_arguments(L, 2);
    npl_check(L, m, 1, NPL_VALUE, NPL_SELF);
    label(L, lua_touserdata(L, 1), npl_check_text(L, 2, "the name"));
    lua_settop(L, 1);
    return 1;
}
