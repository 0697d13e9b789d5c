#include "parameters.h"
#include "binding.h"
#include "check.h"
#include "errors.h"
#include <string.h>

/* A function with `...`, or with no parameters, gets at least this many parameters. */
enum { VARIADIC_PARAMETERS = 8 };
enum { MOST_SANDBOXED_LIST_BYTES = 2048 };

/* Pushes a number, a boolean or a string as the engine reads it in a default. */
static void push_word(lua_State *L, int index, const char *what)
{
    if (lua_type(L, index) == LUA_TSTRING) {
        lua_pushstring(L, npl_check_text(L, index, what));
    } else if (lua_isboolean(L, index)) {
        lua_pushstring(L, lua_toboolean(L, index) ? "true" : "false");
    } else if (lua_isinteger(L, index)) {
        lua_pushfstring(L, "%I", lua_tointeger(L, index));
    } else {
        npl_push_float_text(L, npl_check_number(L, index, what));
    }
}

/* Replaces a list with its items' text. */
static const char *join(lua_State *L, int index, const char *separator, const char *what)
{
    size_t count = npl_check_list(L, index, what);
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (size_t i = 0; i < count; i++) {
        luaL_addstring(&text, i ? separator : "");
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        push_word(L, lua_gettop(L), "an entry of the list");
        lua_remove(L, -2);
        luaL_addvalue(&text);
    }
    luaL_pushresult(&text);
    /* The engine looks for each word in the whole of such a text, and reads no clock meanwhile. */
    if (lua_rawlen(L, -1) > MOST_SANDBOXED_LIST_BYTES) {
        npl_refuse_in_sandbox(L, npl_find_module(L), "define a list of over 2,048 bytes");
    }
    lua_replace(L, index);
    return lua_tostring(L, index);
}

const char *npl_optional_words(lua_State *L, int index, const char *what)
{
    return lua_isnil(L, index) ? NULL : join(L, index, "|", what);
}

static const char *read_default(lua_State *L, int index)
{
    if (lua_istable(L, index)) {
        lua_pushfstring(L, "[%s]", join(L, index, ", ", "a default"));
    } else {
        push_word(L, index, "a default");
    }
    return lua_tostring(L, -1);
}

static neap_parameter_kind read_kind(lua_State *L, int index)
{
    const char *word = npl_check_text(L, index, "a parameter's kind");
    const char *known[NEAP_ATTRIBUTE_GRAPH + 2] = {0};
    for (int kind = NEAP_OPERAND; kind <= NEAP_ATTRIBUTE_GRAPH; kind++) {
        known[kind] = neap_parameter_kind_name((neap_parameter_kind)kind);
        if (strcmp(known[kind], word) == 0) {
            return (neap_parameter_kind)kind;
        }
    }
    npl_fail_unknown(L, "kind of parameter", word, known);
}

static neap_parameter read_parameter(lua_State *L, int index)
{
    enum { NAME, KIND, DEFAULT, REQUIRED, CHOICES, HELP };
    static const char *const names[] = {"name",    "kind", "default", "required",
                                        "choices", "help", NULL};
    if (!lua_istable(L, index)) {
        return (neap_parameter){.name = npl_check_text(L, index, "a parameter's name")};
    }
    int first = npl_spread_options(L, index, names);
    neap_parameter parameter = {.name = npl_check_text(L, first + NAME, "a parameter's name"),
                                .choices = npl_optional_words(L, first + CHOICES, "the choices"),
                                .help = npl_optional_text(L, first + HELP, "a parameter's help")};
    parameter.kind = !lua_isnil(L, first + KIND) ? read_kind(L, first + KIND)
                     : parameter.choices         ? NEAP_ATTRIBUTE_CHOICE
                                                 : NEAP_OPERAND;
    if (!lua_isnil(L, first + DEFAULT)) {
        parameter.fallback = read_default(L, first + DEFAULT);
    } else if (npl_optional_switch(L, first + REQUIRED, "'required'") == NEAP_OFF) {
        parameter.fallback = "";
    }
    return parameter;
}

static void check_parameter_count(lua_State *L, size_t count)
{
    if (count > NEAP_MAX_PARAMETERS) {
        npl_fail(L, "an operation has at most %d parameters", NEAP_MAX_PARAMETERS);
    }
    npl_make_room(L, count);
}

size_t npl_read_parameters(lua_State *L, int list, neap_parameter *parameters)
{
    size_t count = npl_check_list(L, list, "the parameters");
    check_parameter_count(L, count);
    for (size_t i = 0; i < count; i++) {
        npl_make_room(L, 1);
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        parameters[i] = read_parameter(L, lua_gettop(L));
    }
    return count;
}

size_t npl_infer_parameters(lua_State *L, int function, neap_parameter *parameters)
{
    lua_Debug facts;
    lua_pushvalue(L, function);
    lua_getinfo(L, ">u", &facts);
    bool is_open = facts.isvararg || facts.nparams == 0;
    int count =
        is_open && facts.nparams < VARIADIC_PARAMETERS ? VARIADIC_PARAMETERS : facts.nparams;
    check_parameter_count(L, (size_t)count);
    for (int i = 0; i < count; i++) {
        lua_pushvalue(L, function);
        const char *name = i < facts.nparams ? lua_getlocal(L, NULL, i + 1) : NULL;
        lua_pop(L, 1);
        name = name && strcmp(name, "_") != 0 ? name : lua_pushfstring(L, "operand%d", i + 1);
        parameters[i] =
            (neap_parameter){.name = name, .fallback = i == 0 && facts.nparams > 0 ? NULL : ""};
    }
    return (size_t)count;
}
