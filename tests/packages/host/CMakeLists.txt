# A game's build, in C++ alone, whose settings would harm Neap if they reached it.
cmake_minimum_required(VERSION 3.21)
project(host CXX)

set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/game)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/game)
add_definitions(-ffinite-math-only)
add_compile_options(-Ofast -ffast-math -ffp-contract=fast -march=native -Wall -Wpadded -Werror)
add_link_options(-Ofast -ffast-math)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(neap GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(neap)
else()
  find_package(neap 0.1 REQUIRED COMPONENTS media lua)
  find_package(neap REQUIRED) # as a second part of the game might
endif()

if(CMAKE_BUILD_TYPE OR CMAKE_C_VISIBILITY_PRESET OR CMAKE_ARCHIVE_OUTPUT_DIRECTORY OR LUA_INCLUDE_DIR
   OR TARGET neap_bench OR TARGET fireflies OR TARGET neap_test_support)
  message(FATAL_ERROR "Neap's settings or targets have reached the host")
endif()

add_compile_options(-Wno-padded)
foreach(form "" _static)
  add_executable(sharpen${form} sharpen.cpp)
  target_link_libraries(sharpen${form} PRIVATE neap::media${form} neap::neap${form})
  if(NOT WITHOUT_LUA)
    add_executable(script${form} script.cpp)
    target_link_libraries(script${form} PRIVATE neap::lua${form})
  endif()
endforeach()
