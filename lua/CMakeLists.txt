# A host with its own copy of Lua 5.4 sets these two. A process must hold only one copy, so the
# libraries here leave Lua's symbols to the program that links them.
find_path(LUA_INCLUDE_DIR lauxlib.h PATH_SUFFIXES lua5.4 lua54 lua-5.4 REQUIRED)
find_library(LUA_LIBRARY NAMES lua5.4 lua54 lua-5.4 lua REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS binding/*.c)
add_library(neap_binding OBJECT ${sources})
target_include_directories(neap_binding PRIVATE include ${PROJECT_SOURCE_DIR}/engine/include)
target_include_directories(neap_binding SYSTEM PRIVATE ${LUA_INCLUDE_DIR})

add_library(neap_lua SHARED $<TARGET_OBJECTS:neap_binding>)
add_library(neap_lua_static STATIC $<TARGET_OBJECTS:neap_binding>)
neap_publish(neap_lua)
neap_import_lua(neap_lua)
target_link_libraries(neap_lua PUBLIC neap PRIVATE neap_media)
target_link_libraries(neap_lua_static PUBLIC neap_media_static neap_static)
foreach(library neap_lua neap_lua_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME neap-lua)
  target_include_directories(${library} PUBLIC include)
  target_include_directories(${library} SYSTEM INTERFACE ${LUA_INCLUDE_DIR})
  target_link_libraries(${library} INTERFACE ${LUA_LIBRARY})
endforeach()

# For the stock interpreter: one file that holds the engine too, and hides its names.
add_library(neap_lua_module MODULE $<TARGET_OBJECTS:neap_binding>)
set_target_properties(neap_lua_module PROPERTIES OUTPUT_NAME neap PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lua/5.4)
target_link_libraries(neap_lua_module PRIVATE neap_media_static neap_static)
target_link_options(neap_lua_module PRIVATE LINKER:--exclude-libs,ALL)
neap_import_lua(neap_lua_module)

add_subdirectory(program)
