# The loops that bench/run times. The hand-written peers get every advantage of this very CPU.
add_library(neap_bench MODULE EXCLUDE_FROM_ALL neap_runner.c by_hand.c)
target_link_libraries(neap_bench PRIVATE neap m)
set_source_files_properties(by_hand.c PROPERTIES COMPILE_OPTIONS
                            "-O3;-march=native;-ffp-contract=fast;-ffinite-math-only;-fno-signed-zeros")

add_executable(neap_bench_first_result EXCLUDE_FROM_ALL first_result.c)
target_include_directories(neap_bench_first_result PRIVATE ${PROJECT_SOURCE_DIR}/engine/include)
target_link_libraries(neap_bench_first_result PRIVATE ${CMAKE_DL_LIBS})

add_custom_target(neap_bench_all)
add_dependencies(neap_bench_all neap_program neap_bench neap_bench_first_result)

find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h HINTS ${PROJECT_BINARY_DIR}/onnxruntime/include
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime HINTS ${PROJECT_BINARY_DIR}/onnxruntime/lib)
if(ONNXRUNTIME_INCLUDE_DIR AND ONNXRUNTIME_LIBRARY)
  add_library(neap_bench_onnxruntime MODULE EXCLUDE_FROM_ALL onnxruntime_runner.c)
  target_include_directories(neap_bench_onnxruntime PRIVATE ${PROJECT_SOURCE_DIR}/engine/include)
  target_include_directories(neap_bench_onnxruntime SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
  target_link_libraries(neap_bench_onnxruntime PRIVATE ${ONNXRUNTIME_LIBRARY})
  add_dependencies(neap_bench_all neap_bench_onnxruntime)
endif()

find_path(ONEDNN_INCLUDE_DIR dnnl.h HINTS ${PROJECT_BINARY_DIR}/onednn/include)
find_library(ONEDNN_LIBRARY dnnl HINTS ${PROJECT_BINARY_DIR}/onednn/lib)
if(ONEDNN_INCLUDE_DIR AND ONEDNN_LIBRARY)
  add_library(neap_bench_onednn MODULE EXCLUDE_FROM_ALL onednn_runner.c)
  target_include_directories(neap_bench_onednn PRIVATE ${PROJECT_SOURCE_DIR}/engine/include)
  target_include_directories(neap_bench_onednn SYSTEM PRIVATE ${ONEDNN_INCLUDE_DIR})
  target_link_libraries(neap_bench_onednn PRIVATE ${ONEDNN_LIBRARY})
  add_dependencies(neap_bench_all neap_bench_onednn)
endif()
