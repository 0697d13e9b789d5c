# The loops that bench/run times. The hand-written peers get every advantage of this very CPU.
add_library(neap_bench MODULE EXCLUDE_FROM_ALL neap_runner.c by_hand.c)
target_link_libraries(neap_bench PRIVATE neap m)
set_source_files_properties(by_hand.c PROPERTIES COMPILE_OPTIONS
                            "-O3;-march=native;-ffp-contract=fast;-ffinite-math-only;-fno-signed-zeros")

find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h HINTS ${PROJECT_BINARY_DIR}/onnxruntime/include
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime HINTS ${PROJECT_BINARY_DIR}/onnxruntime/lib)
if(ONNXRUNTIME_INCLUDE_DIR AND ONNXRUNTIME_LIBRARY)
  add_library(neap_bench_onnxruntime MODULE EXCLUDE_FROM_ALL onnxruntime_runner.c)
  target_include_directories(neap_bench_onnxruntime PRIVATE ${PROJECT_SOURCE_DIR}/engine/include)
  target_include_directories(neap_bench_onnxruntime SYSTEM PRIVATE ${ONNXRUNTIME_INCLUDE_DIR})
  target_link_libraries(neap_bench_onnxruntime PRIVATE ${ONNXRUNTIME_LIBRARY})
endif()
