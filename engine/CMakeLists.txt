find_package(Threads REQUIRED)
find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_LIBRARY yaml REQUIRED)

set(sources)
foreach(stage base ir graph ops formats runtime backends compile advice api)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${stage}/*.c)
  list(APPEND sources ${found})
endforeach()
list(FILTER sources EXCLUDE REGEX "/base/(posix|windows)/[^/]+$")

# What loads, plans, describes or writes code is optimised for size, except for the files that a run
# reaches, and those that loop over all the bytes of a model.
file(GLOB_RECURSE small ir/*.c graph/*.c ops/*.c formats/*.c compile/*.c advice/*.c backends/*.c)
file(GLOB_RECURSE cpu backends/cpu/*.c)
list(FILTER cpu EXCLUDE REGEX "/backends/cpu/jit/")
file(GLOB seldom api/advice.c api/cover.c api/prepare.c api/profile*.c api/reload.c
     base/catalogue.c base/error.c base/file_*.c base/processor.c base/settings.c base/suggest.c
     base/tensor_format.c base/tuning*.c)
file(GLOB fast ir/callback.c ir/check.c ir/dim.c ir/resample_taps.c ir/state.c graph/literal.c
     ops/own_run.c formats/npy.c formats/onnx/tensors.c formats/onnx/wire.c
     formats/yaml/census.c compile/digest.c compile/range.c compile/resize.c compile/schedule.c
     advice/facts.c backends/cpu/jit/jit.c)
list(REMOVE_ITEM small ${cpu} ${fast})
neap_compile_small(${small} ${seldom})

add_library(neap_engine OBJECT ${sources})
neap_add_platform(neap_engine base)
target_include_directories(neap_engine PRIVATE . include ${PROJECT_SOURCE_DIR} ${YAML_INCLUDE_DIR})
if(NEAP_EMULATE_AVX512)
  set_property(SOURCE base/processor.c backends/cpu/jit/jit.c APPEND PROPERTY COMPILE_DEFINITIONS
               NEAP_EMULATE_AVX512)
endif()

add_library(neap SHARED $<TARGET_OBJECTS:neap_engine> ${NEAP_KERNEL_OBJECTS})
add_library(neap_static STATIC $<TARGET_OBJECTS:neap_engine> ${NEAP_KERNEL_OBJECTS})
neap_publish(neap neap neap)
foreach(library neap neap_static)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:${YAML_LIBRARY}> Threads::Threads
                        ${CMAKE_DL_LIBS} m)
endforeach()
