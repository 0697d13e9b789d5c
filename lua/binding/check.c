#include "check.h"
#include "errors.h"
#include <limits.h>
#include <string.h>

const char *npl_check_text(lua_State *L, int index, const char *what)
{
    if (lua_type(L, index) != LUA_TSTRING) {
        npl_fail_kind(L, index, what, "a string");
    }
    size_t length;
    const char *text = lua_tolstring(L, index, &length);
    if (strlen(text) != length) {
        npl_fail(L, "%s holds a zero byte", what);
    }
    return text;
}

int64_t npl_check_integer(lua_State *L, int index, const char *what)
{
    int is_whole;
    lua_Integer value = lua_tointegerx(L, index, &is_whole);
    if (!is_whole || lua_type(L, index) != LUA_TNUMBER) {
        npl_fail_kind(L, index, what, "an integer");
    }
    return value;
}

double npl_check_number(lua_State *L, int index, const char *what)
{
    if (lua_type(L, index) != LUA_TNUMBER) {
        npl_fail_kind(L, index, what, "a number");
    }
    return lua_tonumber(L, index);
}

neap_type npl_check_type(lua_State *L, int index)
{
    const char *name = npl_check_text(L, index, "the type");
    neap_type type = neap_type_parse(name);
    if (type == NEAP_NO_TYPE) {
        const char *known[NEAP_F64 + 1] = {0};
        for (int i = NEAP_BOOL; i <= NEAP_F64; i++) {
            known[i - NEAP_BOOL] = neap_type_name((neap_type)i);
        }
        npl_fail_unknown(L, "type", name, known);
    }
    return type;
}

size_t npl_check_list(lua_State *L, int index, const char *what)
{
    if (!lua_istable(L, index)) {
        npl_fail_kind(L, index, what, "a list");
    }
    index = lua_absindex(L, index);
    size_t count = 0;
    lua_Integer highest = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING) {
            npl_fail(L, "%s must be a list, but has the key '%s'", what, lua_tostring(L, -2));
        }
        lua_Integer key = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
        if (key < 1) {
            npl_fail(L, "%s must be a list that counts from 1, but has %s as a key", what,
                     npl_describe(L, lua_absindex(L, -2)));
        }
        highest = key > highest ? key : highest;
        count++;
    }
    if ((lua_Unsigned)highest != count) {
        npl_fail(L, "%s has a nil before its entry %I", what, highest);
    }
    return count;
}

size_t npl_count_entries(lua_State *L, int table)
{
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        count++;
    }
    return count;
}

int npl_check_rank(lua_State *L, int index)
{
    size_t rank = npl_check_list(L, index, "the shape");
    if (rank > NEAP_MAX_RANK) {
        npl_fail(L, "the shape has %I axes, and the limit on rank is %d", (lua_Integer)rank,
                 NEAP_MAX_RANK);
    }
    return (int)rank;
}

int64_t npl_check_size(lua_State *L, int index, const char *what)
{
    int64_t size = npl_check_integer(L, index, what);
    if (size < 0) {
        npl_fail(L, "%s cannot be negative, and this one is %I", what, (lua_Integer)size);
    }
    return size;
}

neap_spec npl_check_shape(lua_State *L, int index)
{
    if (lua_type(L, index) == LUA_TNUMBER) {
        return (neap_spec){.rank = 1, .shape = {npl_check_size(L, index, "a size")}};
    }
    neap_spec spec = {.rank = npl_check_rank(L, index)};
    for (int axis = 0; axis < spec.rank; axis++) {
        lua_rawgeti(L, index, axis + 1);
        spec.shape[axis] = npl_check_size(L, -1, "a size");
        lua_pop(L, 1);
    }
    return spec;
}

const char *npl_optional_text(lua_State *L, int index, const char *what)
{
    return lua_isnoneornil(L, index) ? NULL : npl_check_text(L, index, what);
}

neap_type npl_optional_type(lua_State *L, int index, neap_type fallback)
{
    return lua_isnoneornil(L, index) ? fallback : npl_check_type(L, index);
}

neap_switch npl_optional_switch(lua_State *L, int index, const char *what)
{
    if (lua_isnoneornil(L, index)) {
        return NEAP_DEFAULT;
    }
    if (lua_isboolean(L, index)) {
        return lua_toboolean(L, index) ? NEAP_ON : NEAP_OFF;
    }
    /* The command line's spelling. */
    const char *word = lua_type(L, index) == LUA_TSTRING ? npl_check_text(L, index, what) : "";
    if (strcmp(word, "on") != 0 && strcmp(word, "off") != 0) {
        npl_fail_kind(L, index, what, "true or false");
    }
    return strcmp(word, "on") == 0 ? NEAP_ON : NEAP_OFF;
}

neap_fusion npl_optional_fusion(lua_State *L, int index)
{
    const char *word = npl_optional_text(L, index, "option 'fusion'");
    neap_fusion fusion = word ? neap_fusion_parse(word) : NEAP_FUSION_DEFAULT;
    if (word && fusion == NEAP_FUSION_DEFAULT) {
        npl_fail_unknown(L, "fusion", word, (const char *const[]){"max", "on", "off", NULL});
    }
    return fusion;
}

int npl_optional_count(lua_State *L, int index, const char *what)
{
    if (lua_isnoneornil(L, index)) {
        return 0;
    }
    int64_t count = npl_check_integer(L, index, what);
    if (count < 1 || count > INT_MAX) {
        npl_fail_kind(L, index, what, count < 1 ? "at least 1" : "below 2^31");
    }
    return (int)count;
}

int npl_spread_options(lua_State *L, int index, const char *const *names)
{
    index = lua_absindex(L, index);
    int first = lua_gettop(L) + 1;
    int count = 0;
    while (names[count]) {
        count++;
    }
    npl_make_room(L, (size_t)count);
    lua_settop(L, first + count - 1);
    if (lua_isnil(L, index)) {
        return first;
    }
    if (!lua_istable(L, index)) {
        npl_fail_kind(L, index, "the options", "a table");
    }
    for (lua_pushnil(L); lua_next(L, index);) {
        const char *key = npl_check_text(L, -2, "an option's name");
        int found = 0;
        while (found < count && strcmp(names[found], key) != 0) {
            found++;
        }
        if (found == count) {
            npl_fail_unknown(L, "option", key, names);
        }
        lua_replace(L, first + found);
    }
    return first;
}

/* Its address is a key in the metatable of facts. */
static const char facts_mark = 0;

void npl_push_facts(lua_State *L)
{
    lua_newtable(L);
    lua_newtable(L);
    lua_pushboolean(L, true);
    lua_rawsetp(L, -2, &facts_mark);
    lua_setmetatable(L, -2);
}

bool npl_is_facts(lua_State *L, int index)
{
    if (!lua_istable(L, index) || !lua_getmetatable(L, index)) {
        return false;
    }
    bool is_marked = lua_rawgetp(L, -1, &facts_mark) != LUA_TNIL;
    lua_pop(L, 2);
    return is_marked;
}

int npl_last_argument(lua_State *L, int last)
{
    while (last > 0 && (lua_isnil(L, last) || npl_is_facts(L, last))) {
        last--;
    }
    return last;
}

void npl_take_arguments(lua_State *L, int count)
{
    int given = npl_last_argument(L, lua_gettop(L));
    if (given > count) {
        npl_fail(L, "too many arguments: the last one, %s, has no use here",
                 npl_describe(L, given));
    }
    if (given < lua_gettop(L)) {
        lua_settop(L, given);
    }
    lua_settop(L, count);
}

int npl_make_room(lua_State *L, size_t count)
{
    if (count > INT_MAX - LUA_MINSTACK || !lua_checkstack(L, (int)count + LUA_MINSTACK)) {
        npl_fail(L, "Lua's stack is full, or there is no memory for it to grow");
    }
    return (int)count;
}
