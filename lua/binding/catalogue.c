/* neap.ops(): the operations' descriptors, as tables. */
#include "binding.h"
#include "check.h"
#include "errors.h"
#include <string.h>

/* Sets a field to the list of the words between '|'. */
static void set_words(lua_State *L, const char *name, const char *words)
{
    lua_newtable(L);
    for (lua_Integer i = 1; *words; i++) {
        size_t length = strcspn(words, "|");
        lua_pushlstring(L, words, length);
        lua_rawseti(L, -2, i);
        words += length + (words[length] == '|');
    }
    lua_setfield(L, -2, name);
}

static void push_parameter(lua_State *L, const neap_parameter *parameter)
{
    lua_newtable(L);
    npl_set_text(L, "name", parameter->name);
    npl_set_text(L, "kind", neap_parameter_kind_name(parameter->kind));
    npl_set_text(L, "help", parameter->help);
    npl_set_flag(L, "required", parameter->fallback == NULL);
    if (parameter->fallback && parameter->fallback[0]) {
        npl_set_text(L, "default", parameter->fallback);
    }
    if (parameter->choices) {
        set_words(L, "choices", parameter->choices);
    }
}

static void push_operation(lua_State *L, const neap_operation *operation)
{
    lua_newtable(L);
    npl_set_text(L, "name", operation->name);
    npl_set_text(L, "family", neap_operation_family(operation));
    npl_set_text(L, "help", operation->help);
    if (operation->results) {
        set_words(L, "results", operation->results);
    }
    lua_newtable(L);
    const neap_parameter *parameter;
    for (size_t i = 0; (parameter = neap_operation_parameter(operation, i)) != NULL; i++) {
        push_parameter(L, parameter);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, "parameters");
}

static int list_operations(lua_State *L)
{
    const neap_context *context = npl_enter(L)->context;
    const neap_operation *operation;
    npl_take_arguments(L, 1);
    const char *name = npl_optional_text(L, 1, "the operation's name");
    if (name) {
        neap_error error;
        npl_try(L, neap_context_operation_find(context, name, &operation, &error), &error);
        push_operation(L, operation);
        return 1;
    }
    lua_newtable(L);
    for (size_t i = 0; (operation = neap_context_operation_at(context, i)) != NULL; i++) {
        push_operation(L, operation);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

const luaL_Reg npl_catalogue_functions[] = {{"ops", list_operations}, {0}};
