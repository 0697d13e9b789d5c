# The manual is the same in every build, and its commands know no sanitizer or emulator.
if(NEAP_SANITIZE OR NEAP_EMULATE_AVX512 OR CMAKE_CROSSCOMPILING OR NEAP_COVERAGE)
  return()
endif()

# Debian's own, which sees its packages.
find_program(PYTHON_PROGRAM python3 HINTS /usr/bin REQUIRED)

include(${PROJECT_SOURCE_DIR}/cmake/find_lua.cmake)
set(compile ${CMAKE_C_COMPILER} -I${PROJECT_SOURCE_DIR}/engine/include
    -I${PROJECT_SOURCE_DIR}/lua/include -I${LUA_INCLUDE_DIR})
set(link $<TARGET_FILE:neap_lua> $<TARGET_FILE:neap> ${LUA_LIBRARY}
    -Wl,-rpath,$<TARGET_FILE_DIR:neap>)
list(JOIN compile "|" compile)
list(JOIN link "|" link)

foreach(name blocks links schema)
  add_test(NAME docs_${name} COMMAND ${PYTHON_PROGRAM} -B -m unittest test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(docs_${name} PROPERTIES ENVIRONMENT
      "NEAP_PROGRAM=$<TARGET_FILE:neap_program>;NEAP_COMPILE=${compile};NEAP_LINK=${link}")
endforeach()
add_test(NAME docs_chart_is_current
         COMMAND ${PYTHON_PROGRAM} ${PROJECT_SOURCE_DIR}/scripts/draw_speed_chart.py --check)
