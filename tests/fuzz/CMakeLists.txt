option(NEAP_FUZZ "Build the fuzzer, with Clang, as scripts/fuzz does" OFF)

file(GLOB targets CONFIGURE_DEPENDS targets/*.c)
add_library(neap_fuzz_targets OBJECT fuzz.c host.c graphs.c inputs.c ${targets})
target_link_libraries(neap_fuzz_targets PUBLIC neap_test_support)

add_executable(test_fuzz_regressions replay.c)
set_target_properties(test_fuzz_regressions PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME test_fuzz_regressions COMMAND test_fuzz_regressions)

# These two are declared in every build, so that clang-tidy sees their sources.
file(GLOB mutators CONFIGURE_DEPENDS mutators/*.c)
add_executable(fuzzer EXCLUDE_FROM_ALL libfuzzer.c ${mutators})
add_executable(fuzz_seeds EXCLUDE_FROM_ALL seeds.c)
foreach(program test_fuzz_regressions fuzzer fuzz_seeds)
  target_link_libraries(${program} PRIVATE neap_fuzz_targets)
endforeach()

if(NOT NEAP_FUZZ)
  return()
endif()
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

# Tracing comparisons helps the fuzzer past a parser's checks, and elsewhere only halves its speed.
target_compile_options(neap_media_objects PRIVATE -fsanitize=fuzzer-no-link)
target_compile_options(neap_engine PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
set(engine ${PROJECT_SOURCE_DIR}/engine)
file(GLOB_RECURSE parsers ${engine}/formats/*.c ${engine}/api/snapshot.c ${engine}/base/tuning_text.c)
set_source_files_properties(${parsers} TARGET_DIRECTORY neap_engine
                            PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=trace-cmp)

# Clang takes minutes to check unrolled kernels. Their source is the same for every instruction set, so
# on x86 only AVX2's are checked, and their pointers by AddressSanitizer alone.
if(TARGET neap_kernels_avx2)
  target_compile_options(neap_kernels_avx2 PRIVATE -fno-sanitize=pointer-overflow,alignment,null,object-size,bounds)
  target_compile_options(neap_kernels_scalar PRIVATE -fno-sanitize=all -g0)
endif()
