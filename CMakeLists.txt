cmake_minimum_required(VERSION 3.20)
project(neap VERSION 0.1.0 LANGUAGES C)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/options.cmake)

add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(engine/media)
add_subdirectory(lua)
if(NEAP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
add_subdirectory(examples)
add_subdirectory(bench)
