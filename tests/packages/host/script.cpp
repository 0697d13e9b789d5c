// usage: script FILE.lua PHOTO RESULT
#include <cstdio>
#include <lua.hpp>
#include <neap/lua.h>

int main(int argc, char **argv)
{
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    lua_newtable(L);
    for (int i = 2; i < argc; i++) {
        lua_pushstring(L, argv[i]);
        lua_rawseti(L, -2, i - 1);
    }
    lua_setglobal(L, "arg");
    bool failed = argc != 4 || neap_lua_open(L, nullptr, nullptr) || luaL_dofile(L, argv[1]);
    if (failed && lua_isstring(L, -1)) {
        std::fputs(lua_tostring(L, -1), stderr);
    }
    lua_close(L);
    return failed;
}
