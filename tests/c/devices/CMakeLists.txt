# Each of these is optional. Without it, the tests that need it report a skip.
find_path(OPENCL_INCLUDE_DIR CL/cl.h)
find_path(CUDA_INCLUDE_DIR nvrtc.h PATHS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
find_program(EMULATOR_COMPILER g++)
foreach(folder OPENCL_INCLUDE_DIR CUDA_INCLUDE_DIR)
  if(${folder})
    target_include_directories(test_devices_declarations SYSTEM PRIVATE ${${folder}})
  endif()
endforeach()

add_library(stand_in MODULE stand_in/machine.c stand_in/cuda.c stand_in/nvrtc.c stand_in/opencl.c)
set(stand_ins ${PROJECT_BINARY_DIR}/tests/stand_in)
set_target_properties(stand_in PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${stand_ins})
target_include_directories(stand_in PRIVATE ${PROJECT_SOURCE_DIR}/engine
                           ${PROJECT_SOURCE_DIR}/engine/include)
target_compile_definitions(stand_in PRIVATE CXX="${EMULATOR_COMPILER}"
                           EMULATOR="${CMAKE_CURRENT_SOURCE_DIR}/stand_in/emulator.hpp")
target_link_libraries(stand_in PRIVATE ${CMAKE_DL_LIBS})
target_link_options(stand_in PRIVATE LINKER:-Bsymbolic)

# A folder in which the loader finds the stand-in under these names.
function(stand_in_as folder)
  file(MAKE_DIRECTORY ${stand_ins}/${folder})
  foreach(name ${ARGN})
    file(CREATE_LINK ../libstand_in.so ${stand_ins}/${folder}/${name} SYMBOLIC)
  endforeach()
endfunction()
stand_in_as(cuda libcuda.so.1)
stand_in_as(emulated libcuda.so.1 libnvrtc.so.13)
stand_in_as(all libcuda.so.1 libnvrtc.so.13 libOpenCL.so.1)
file(CONFIGURE OUTPUT ${stand_ins}/broken/libcuda.so.1 CONTENT "")
file(CONFIGURE OUTPUT ${stand_ins}/broken/libOpenCL.so.1 CONTENT "")

# These tests look there first. A sanitizer's dlopen() heeds RPATH, but not RUNPATH.
function(load_from folder)
  foreach(name ${ARGN})
    add_dependencies(test_devices_${name} stand_in)
    target_compile_definitions(test_devices_${name} PRIVATE STAND_IN="$<TARGET_FILE:stand_in>"
                               HAS_EMULATOR=$<BOOL:${EMULATOR_COMPILER}>)
    target_link_options(test_devices_${name} PRIVATE
                        LINKER:--disable-new-dtags,-rpath,${stand_ins}/${folder})
  endforeach()
endfunction()
load_from(all discovery protocol kernel_cache)
load_from(cuda nvrtc)
load_from(emulated emulated)
load_from(broken no_driver)

# ctest reads this before it starts any test, so it holds for them all.
set(leaks ${CMAKE_CURRENT_BINARY_DIR}/leaks.cmake)
file(CONFIGURE OUTPUT ${leaks} @ONLY CONTENT [[
set(ENV{LSAN_OPTIONS}
    "print_suppressions=0:suppressions='@CMAKE_CURRENT_SOURCE_DIR@/driver_leaks.txt':$ENV{LSAN_OPTIONS}")
]])
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${leaks})
