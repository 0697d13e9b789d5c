# Each NAME_spec.lua is the test lua_NAME. Debian's plain `busted` would start Lua 5.1.
find_program(LUA_PROGRAM NAMES lua5.4 lua54 REQUIRED)
find_program(BUSTED_PROGRAM busted REQUIRED)

set(environment
    "LUA_CPATH_5_4=$<TARGET_FILE_DIR:neap_lua_module>/?.so\;\;"
    "LUA_PATH_5_4=${CMAKE_CURRENT_SOURCE_DIR}/?.lua\;\;"
    "NEAP_SOURCE_DIR=${PROJECT_SOURCE_DIR}")

# The interpreter is not instrumented, so a sanitizer's library has to be loaded ahead of it.
foreach(pair address:asan thread:tsan)
  string(REPLACE ":" ";" pair ${pair})
  list(GET pair 0 sanitizer)
  list(GET pair 1 library)
  if(NEAP_SANITIZE MATCHES ${sanitizer})
    set(file lib${library}.so)
    if(CMAKE_C_COMPILER_ID MATCHES Clang)
      set(file libclang_rt.${library}-${CMAKE_SYSTEM_PROCESSOR}.so)
    endif()
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=${file} OUTPUT_VARIABLE path
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND environment "LD_PRELOAD=${path}")
  endif()
endforeach()

function(add_lua_test name)
  add_test(NAME lua_${name} COMMAND ${LUA_PROGRAM} ${ARGN})
  set_property(TEST lua_${name} PROPERTY ENVIRONMENT "${environment}")
endfunction()

file(GLOB specs CONFIGURE_DEPENDS *_spec.lua)
foreach(spec ${specs})
  string(REGEX REPLACE ".*/(.*)_spec\\.lua" "\\1" name ${spec})
  add_lua_test(${name} ${BUSTED_PROGRAM} ${spec})
endforeach()

add_lua_test(reference_is_current ${PROJECT_SOURCE_DIR}/scripts/generate_reference.lua --check)
add_lua_test(finalizers ${CMAKE_CURRENT_SOURCE_DIR}/finalizers.lua)

# scripts/lua-soak runs the long forms.
add_lua_test(frames ${CMAKE_CURRENT_SOURCE_DIR}/frames.lua 10000)
add_lua_test(wrong_operands ${CMAKE_CURRENT_SOURCE_DIR}/wrong_operands.lua 7)
foreach(name wrong_arguments reentry locale)
  add_lua_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.lua)
endforeach()
set_property(TEST lua_wrong_arguments lua_wrong_operands APPEND PROPERTY ENVIRONMENT NEAP_MEMORY_LIMIT=64M)
set_property(TEST lua_locale APPEND PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})
