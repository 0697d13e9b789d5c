/* The metatables of objects: fields, methods, and errors for names that they lack. */
#include "binding.h"
#include "errors.h"
#include <stdlib.h>
#include <string.h>

/* The second upvalue of __index, and that of __tostring. */
enum { MEMBERS = 2, CLASS = 2 };

void npl_set_functions(lua_State *L, int module, const luaL_Reg *functions)
{
    lua_pushvalue(L, module);
    luaL_setfuncs(L, functions, 1);
}

/* Copies the entries of a table into the one on top of the stack. */
static void merge(lua_State *L, int source)
{
    for (lua_pushnil(L); lua_next(L, source);) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, -4);
    }
}

int npl_compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

_Noreturn void npl_fail_field(lua_State *L, const char *what, int known)
{
    enum { MOST_NAMES = 1024 };
    if (lua_type(L, 2) != LUA_TSTRING) {
        npl_fail_kind(L, 2, "the name of a field", "a string");
    }
    const char *names[MOST_NAMES + 1];
    size_t count = 0;
    for (lua_pushnil(L); count < MOST_NAMES && lua_next(L, known); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) {
            names[count++] = lua_tostring(L, -2);
        }
    }
    names[count] = NULL;
    /* Of two names that are as near, the same one should win in every run. */
    qsort((void *)names, count, sizeof *names, npl_compare_names);
    npl_fail_unknown(L, what, lua_tostring(L, 2), names);
}

static npl_kind own_kind(lua_State *L)
{
    const npl_object *object = npl_test(L, npl_enter(L), 1);
    if (!object) {
        npl_fail_kind(L, 1, "what is indexed", "one of Neap's objects");
    }
    return object->kind;
}

/* A member is a method, or the address of the luaL_Reg of a field. */
static int get_member(lua_State *L)
{
    lua_pushvalue(L, 2);
    int type = lua_rawget(L, lua_upvalueindex(MEMBERS));
    if (type == LUA_TFUNCTION) {
        return 1;
    }
    if (type == LUA_TLIGHTUSERDATA) {
        const luaL_Reg *field = lua_touserdata(L, -1);
        return field->func(L);
    }
    npl_kind kind = own_kind(L);
    bool has_operations = kind == NPL_TENSOR || kind == NPL_VALUE || kind == NPL_GRAPH;
    if (has_operations && npl_find_own_operation(L, lua_upvalueindex(MEMBERS), kind == NPL_GRAPH)) {
        return 1;
    }
    if (lua_type(L, 2) == LUA_TNUMBER && (kind == NPL_TENSOR || kind == NPL_VALUE)) {
        npl_fail(L, "a %s takes no [index]; use %s, which counts from 0", npl_kind_name(kind),
                 kind == NPL_TENSOR ? "t:get(i, ...) or t:slice(...)" : "x:slice(...)");
    }
    const char *what = lua_pushfstring(L, "%s field or method", npl_kind_name(kind));
    npl_fail_field(L, what, lua_upvalueindex(MEMBERS));
}

void npl_remove_method(lua_State *L, const npl_module *m, const char *name)
{
    for (int kind = NPL_TENSOR; kind <= NPL_GRAPH; kind++) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, m->metatable_refs[kind]);
        lua_getfield(L, -1, "__index");
        lua_getupvalue(L, -1, MEMBERS);
        npl_set_text(L, name, NULL);
        lua_pop(L, 3);
    }
}

static int refuse_assignment(lua_State *L)
{
    npl_kind kind = own_kind(L);
    npl_fail(L, "the fields of a %s cannot be assigned%s", npl_kind_name(kind),
             kind == NPL_TENSOR     ? "; t:set(i, ..., v) changes an element"
             : kind == NPL_PIPELINE ? "; p:set(name, v) changes a param"
                                    : "");
}

/* Debuggers and test reports print whatever they meet, so a closed object is no error here. */
static int to_string(lua_State *L)
{
    const npl_class *class = lua_touserdata(L, lua_upvalueindex(CLASS));
    const npl_object *object = npl_test(L, npl_enter(L), 1);
    if (object && npl_ending(object)) {
        lua_pushfstring(L, "%s %s", npl_ending(object), npl_kind_name(object->kind));
    } else if (class->format) {
        return class->format(L);
    } else {
        lua_pushfstring(L, "%s: %p", npl_kind_name(class->kind), lua_topointer(L, 1));
    }
    return 1;
}

static void push_members(lua_State *L, int module, int operations, const npl_class *class)
{
    static const luaL_Reg shared[] = {{"close", npl_close}, {0}};
    lua_newtable(L);
    if (class->kind == NPL_TENSOR || class->kind == NPL_VALUE) {
        merge(L, operations);
    } else if (class->kind == NPL_GRAPH) {
        npl_set_graph_operations(L, module);
    }
    npl_set_functions(L, module, shared);
    if (class->methods) {
        npl_set_functions(L, module, class->methods);
    }
    for (const luaL_Reg *field = class->fields; field && field->name; field++) {
        lua_pushlightuserdata(L, (void *)field);
        lua_setfield(L, -2, field->name);
    }
}

static void define_class(lua_State *L, int module, int operations, const npl_class *class)
{
    static const luaL_Reg metamethods[] = {{"__newindex", refuse_assignment}, {0}};
    npl_define_kind(L, module, class->kind);
    npl_set_functions(L, module, metamethods);
    if (class->kind == NPL_TENSOR || class->kind == NPL_VALUE) {
        npl_set_operators(L, module);
    }
    lua_pushvalue(L, module);
    lua_pushlightuserdata(L, (void *)class);
    lua_pushcclosure(L, to_string, CLASS);
    lua_setfield(L, -2, "__tostring");

    lua_pushvalue(L, module);
    push_members(L, module, operations, class);
    lua_pushcclosure(L, get_member, MEMBERS);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

void npl_define_classes(lua_State *L, int module, int operations)
{
    const npl_class *const classes[] = {&npl_tensor_class,   &npl_value_class,   &npl_graph_class,
                                        &npl_pipeline_class, &npl_context_class, &npl_job_class};
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        define_class(L, module, operations, classes[i]);
    }
    for (int kind = NPL_ADVISORIES; kind < NPL_KIND_COUNT; kind++) {
        npl_define_kind(L, module, (npl_kind)kind);
        lua_pop(L, 1);
    }
}
