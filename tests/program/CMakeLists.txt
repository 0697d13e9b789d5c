find_program(LUA_PROGRAM NAMES lua5.4 lua54 lua REQUIRED)
find_program(BUSTED_PROGRAM busted REQUIRED)

file(GLOB specs CONFIGURE_DEPENDS *_spec.lua)
foreach(spec ${specs})
  get_filename_component(name ${spec} NAME_WE)
  add_test(NAME program_${name} COMMAND ${LUA_PROGRAM} ${BUSTED_PROGRAM} --lpath=./?.lua ${spec}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(program_${name} PROPERTIES
                       ENVIRONMENT NEAP_PROGRAM=$<TARGET_FILE:neap_program>)
endforeach()
