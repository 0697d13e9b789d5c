find_package(SDL2 QUIET CONFIG)
if(NOT TARGET SDL2::SDL2)
  message(STATUS "SDL2 was not found, so the game example is left out")
  return()
endif()

add_executable(fireflies main.c script.c files.c world.c)
target_compile_definitions(fireflies PRIVATE SCRIPTS="${CMAKE_CURRENT_SOURCE_DIR}/scripts")
target_link_libraries(fireflies PRIVATE neap_lua neap_media SDL2::SDL2 m)

if(NEAP_TESTS)
  add_test(NAME game COMMAND ${LUA_PROGRAM} ${BUSTED_PROGRAM} --lpath=../program/?.lua game_spec.lua
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/game)
  set_tests_properties(game PROPERTIES ENVIRONMENT
                       "NEAP_PROGRAM=$<TARGET_FILE:neap_program>;NEAP_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
endif()
