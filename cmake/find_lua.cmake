# Sets LUA_INCLUDE_DIR and LUA_LIBRARY for Lua 5.4, unless a host with its own copy has set them.
# They stay out of the cache, where they would mislead a host's search for another Lua.
find_path(LUA_INCLUDE_DIR lauxlib.h PATH_SUFFIXES lua5.4 lua54 lua-5.4 NO_CACHE)
find_library(LUA_LIBRARY NAMES lua5.4 lua54 lua-5.4 lua NO_CACHE)
