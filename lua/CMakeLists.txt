# A process must hold only one copy of Lua, so the libraries here leave its symbols to the program
# that links them.
include(${PROJECT_SOURCE_DIR}/cmake/find_lua.cmake)
if(NOT LUA_INCLUDE_DIR OR NOT (LUA_LIBRARY OR NEAP_LUA STREQUAL MODULE))
  if(NEAP_LUA STREQUAL AUTO)
    message(STATUS "Lua 5.4 was not found, so neap::lua and the neap program are left out")
    return()
  endif()
  message(FATAL_ERROR "Lua 5.4 was not found. Set LUA_INCLUDE_DIR and LUA_LIBRARY, or NEAP_LUA=OFF.")
endif()

file(GLOB sources CONFIGURE_DEPENDS binding/*.c)
add_library(neap_binding OBJECT ${sources})
target_include_directories(neap_binding PRIVATE include ${PROJECT_SOURCE_DIR}/engine/include)
target_include_directories(neap_binding SYSTEM PRIVATE ${LUA_INCLUDE_DIR})

# For the stock interpreter: one file that holds the engine too, and hides its names.
add_library(neap_lua_module MODULE $<TARGET_OBJECTS:neap_binding>)
set_target_properties(neap_lua_module PROPERTIES OUTPUT_NAME neap PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lua/5.4)
target_link_libraries(neap_lua_module PRIVATE neap_media_static neap_static)
target_link_options(neap_lua_module PRIVATE LINKER:--exclude-libs,ALL)
neap_import_lua(neap_lua_module)
if(NEAP_LUA STREQUAL MODULE)
  return()
endif()

add_library(neap_lua SHARED $<TARGET_OBJECTS:neap_binding>)
add_library(neap_lua_static STATIC $<TARGET_OBJECTS:neap_binding>)
neap_publish(neap_lua neap-lua lua)
neap_import_lua(neap_lua)
target_link_libraries(neap_lua PUBLIC neap PRIVATE neap_media)
target_link_libraries(neap_lua_static PUBLIC neap_media_static neap_static)
foreach(library neap_lua neap_lua_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_include_directories(${library} SYSTEM INTERFACE "$<BUILD_INTERFACE:${LUA_INCLUDE_DIR}>")
  target_link_libraries(${library} INTERFACE "$<BUILD_INTERFACE:${LUA_LIBRARY}>")
endforeach()

add_subdirectory(program)
