#include "errors.h"
#include "binding.h"
#include "collector.h"
#include <math.h>
#include <neap/suggest.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

neap_site npl_caller(lua_State *L, lua_Debug *frame)
{
    /* Each look walks the stack from its top, and stripped code may recurse very deep. */
    enum { MOST_LEVELS = 256 };
    for (int level = 1; level < MOST_LEVELS && lua_getstack(L, level, frame); level++) {
        lua_getinfo(L, "Sl", frame);
        if (frame->currentline > 0) {
            /* short_src would cut a long path short. */
            const char *file = frame->source[0] == '@' ? frame->source + 1 : frame->short_src;
            return (neap_site){.file = file, .line = frame->currentline};
        }
    }
    return (neap_site){0};
}

_Noreturn void npl_fail(lua_State *L, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = lua_pushvfstring(L, format, args);
    va_end(args);

    lua_Debug frame;
    neap_site site = npl_caller(L, &frame);
    if (site.file) {
        const char *place = lua_pushfstring(L, "%s:%d: ", site.file, site.line);
        bool is_placed = strncmp(message, place, strlen(place)) == 0;
        lua_pushfstring(L, "%s%s", is_placed ? "" : place, message);
    }
    for (;;) {
        lua_error(L); /* never returns, though it is not declared so */
    }
}

_Noreturn void npl_raise(lua_State *L, const neap_error *error)
{
    npl_module *m = npl_find_module(L);
    if (m) {
        npl_reclaim(L, m, m->context, error);
    }
    npl_fail(L, "%s", error->message);
}

const char *npl_push_float_text(lua_State *L, double number)
{
    char text[64];
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number) {
            break;
        }
    }
    size_t whole = strspn(text, "-0123456789");
    const char *fraction = text + whole + strcspn(text + whole, "0123456789");
    if (!text[whole]) {
        return lua_pushfstring(L, "%s.0", text);
    }
    if (text[whole] == 'e' || !isfinite(number)) {
        return lua_pushstring(L, text);
    }
    text[whole] = '\0';
    return lua_pushfstring(L, "%s.%s", text, fraction);
}

const char *npl_describe(lua_State *L, int index)
{
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL:
        return "nil";
    case LUA_TNUMBER:
        return lua_isinteger(L, index) ? lua_pushfstring(L, "%I", lua_tointeger(L, index))
                                       : npl_push_float_text(L, lua_tonumber(L, index));
    case LUA_TUSERDATA:
        if (luaL_getmetafield(L, index, "__name") == LUA_TSTRING) {
            return lua_pushfstring(L, "a %s", lua_tostring(L, -1));
        }
        return "a userdata";
    default:
        return lua_pushfstring(L, "a %s", luaL_typename(L, index));
    }
}

_Noreturn void npl_fail_kind(lua_State *L, int index, const char *what, const char *expected)
{
    npl_fail(L, "%s must be %s, not %s", what, expected, npl_describe(L, lua_absindex(L, index)));
}

void npl_refuse_in_finalizer(lua_State *L, const char *refusal)
{
    if (npl_is_in_finalizer(L)) {
        npl_fail(L, "%s from a finalizer", refusal);
    }
}

_Noreturn void npl_fail_nesting(lua_State *L)
{
    npl_fail(L, "a table contains itself, or is nested beyond the limit on rank, which is %d",
             NEAP_MAX_RANK);
}

_Noreturn void npl_fail_unknown(lua_State *L, const char *what, const char *word,
                                const char *const *known)
{
    enum { MOST_TO_LIST = 12 };
    char suggestion[NEAP_SUGGESTION_TEXT];
    size_t count = 0;
    while (known[count]) {
        count++;
    }
    neap_suggest(word, known, count, suggestion, sizeof suggestion);
    if (suggestion[0] || count == 0 || count > MOST_TO_LIST) {
        npl_fail(L, "unknown %s '%s'%s", what, word, suggestion);
    }
    /* Not a luaL_Buffer, as its growth could collect names that are the keys of a table. */
    char list[MOST_TO_LIST * 40];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        const char *separator = i == 0 ? "" : i + 1 < count ? ", " : " or ";
        length +=
            (size_t)snprintf(list + length, sizeof list - length, "%s%.32s", separator, known[i]);
    }
    npl_fail(L, "unknown %s '%s'; expected %s", what, word, list);
}
