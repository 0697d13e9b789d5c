# The C examples once more, printing the advisories of each pipeline as they release it.
add_library(advised_release OBJECT advised_release.c)
target_link_libraries(advised_release PUBLIC neap_media neap)
foreach(example audio_callback plugin sharpen)
  add_executable(advised_${example} ${PROJECT_SOURCE_DIR}/examples/${example}.c)
  target_compile_definitions(advised_${example} PRIVATE neap_pipeline_release=advised_release)
  target_link_libraries(advised_${example} PRIVATE advised_release)
endforeach()

find_program(LUA_PROGRAM NAMES lua5.4 lua54 lua REQUIRED)
find_program(BUSTED_PROGRAM busted REQUIRED)
add_test(NAME examples_advice
         COMMAND ${LUA_PROGRAM} ${BUSTED_PROGRAM} --lpath=../program/?.lua advice_spec.lua
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(examples_advice PROPERTIES ENVIRONMENT
                     "NEAP_PROGRAM=$<TARGET_FILE:neap_program>;NEAP_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
