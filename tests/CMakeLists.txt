find_library(CMOCKA_LIBRARY cmocka REQUIRED)

# PoCL would keep the kernels that it compiles in the user's home.
set(environment_file ${CMAKE_CURRENT_BINARY_DIR}/environment.cmake)
file(CONFIGURE OUTPUT ${environment_file} @ONLY CONTENT [[
if(NOT DEFINED ENV{POCL_CACHE_DIR})
  set(ENV{POCL_CACHE_DIR} "@PROJECT_BINARY_DIR@/pocl")
endif()
]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${environment_file})

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(neap_test_support STATIC ${support})
target_include_directories(neap_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR})
target_compile_definitions(neap_test_support PUBLIC NEAP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(neap_test_support PUBLIC neap_media_static neap_static ${CMOCKA_LIBRARY} m)

# tests/c/AREA/NAME.c is the program test_AREA_NAME. AREA/CMakeLists.txt may add to those targets.
file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/c c/*/*.c)
foreach(source ${programs})
  string(REGEX REPLACE "(.*)/(.*)\\.c" "test_\\1_\\2" name ${source})
  add_executable(${name} c/${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE neap_test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

file(GLOB extras CONFIGURE_DEPENDS */CMakeLists.txt c/*/CMakeLists.txt)
if(CMAKE_CROSSCOMPILING)
  list(FILTER extras INCLUDE REGEX "/c/simd/") # the rest need more of the host's libraries
endif()
foreach(extra ${extras})
  get_filename_component(folder ${extra} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
