# The loops that bench/run times. The hand-written peers get every advantage of this very CPU.
add_library(neap_bench MODULE EXCLUDE_FROM_ALL neap_runner.c by_hand.c)
target_link_libraries(neap_bench PRIVATE neap m)
set_source_files_properties(by_hand.c PROPERTIES COMPILE_OPTIONS
                            "-O3;-march=native;-ffp-contract=fast;-ffinite-math-only;-fno-signed-zeros")
if(TARGET neap_kernels_avx512)
  # For Intel's CPUs, GCC would stop at 256 bits.
  set_property(SOURCE by_hand.c APPEND PROPERTY COMPILE_OPTIONS -mprefer-vector-width=512)
endif()

add_executable(neap_bench_first_result EXCLUDE_FROM_ALL first_result.c)
target_include_directories(neap_bench_first_result PRIVATE ${PROJECT_SOURCE_DIR}/engine/include)
target_link_libraries(neap_bench_first_result PRIVATE ${CMAKE_DL_LIBS})

add_custom_target(neap_bench_all)
add_dependencies(neap_bench_all neap_program neap_bench neap_bench_first_result)

# Builds the loops for a peer that is installed in the build folder, or on the system.
function(neap_add_peer peer header library)
  string(TOUPPER ${peer} name)
  find_path(${name}_INCLUDE_DIR ${header} HINTS ${PROJECT_BINARY_DIR}/${peer}/include
            PATH_SUFFIXES ${peer} ${peer}/core/session)
  find_library(${name}_LIBRARY ${library} HINTS ${PROJECT_BINARY_DIR}/${peer}/lib)
  if(${name}_INCLUDE_DIR AND ${name}_LIBRARY)
    add_library(neap_bench_${peer} MODULE EXCLUDE_FROM_ALL ${peer}_runner.c)
    target_include_directories(neap_bench_${peer} PRIVATE ${PROJECT_SOURCE_DIR}/engine/include)
    target_include_directories(neap_bench_${peer} SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
    target_link_libraries(neap_bench_${peer} PRIVATE ${${name}_LIBRARY})
    add_dependencies(neap_bench_all neap_bench_${peer})
  endif()
endfunction()

neap_add_peer(onnxruntime onnxruntime_c_api.h onnxruntime)
neap_add_peer(onednn dnnl.h dnnl)
