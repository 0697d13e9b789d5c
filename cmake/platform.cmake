# What differs between operating systems. Their code lies in folders named posix and windows.
if(WIN32)
  if(NOT MINGW)
    message(FATAL_ERROR "For Windows, Neap is built with MinGW-w64")
  endif()
  enable_language(RC)
  set(fma ${PROJECT_SOURCE_DIR}/engine/base/windows/fma.h)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-include${fma}>")
  # GCC spills AVX registers with aligned moves, onto a stack that it cannot align here.
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    add_compile_options(-Wa,-muse-unaligned-vector-move)
  endif()
  # No DLL of MinGW's is needed at run time, and a program's stack is as large as on Linux.
  add_link_options(-static LINKER:--stack,8388608)
endif()

# Adds the sources in FOLDER/posix or FOLDER/windows to a target, and the system headers that it
# replaces.
function(neap_add_platform target folder)
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  if(WIN32)
    cmake_path(APPEND folder windows)
  else()
    cmake_path(APPEND folder posix)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  file(GLOB resources CONFIGURE_DEPENDS ${folder}/*.rc)
  target_sources(${target} PRIVATE ${sources} ${resources})
  neap_compile_small(${sources})
  if(EXISTS ${folder}/include)
    target_include_directories(${target} BEFORE PRIVATE ${folder}/include)
  endif()
endfunction()

# For a library that calls Lua. A DLL cannot leave its symbols to the program, and would export all
# of its own.
function(neap_import_lua library)
  if(WIN32)
    target_link_libraries(${library} PRIVATE ${LUA_LIBRARY})
    target_link_options(${library} PRIVATE
                        "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
  endif()
endfunction()
