target_link_options(test_maps_executable_memory PRIVATE -Wl,--wrap=mprotect)

find_library(ZYDIS_LIBRARY Zydis REQUIRED)
target_link_libraries(test_maps_jit PRIVATE ${ZYDIS_LIBRARY})
if(TARGET neap_kernels_avx2)
  add_library(evex_emulator OBJECT evex/emulator.c evex/semantics.c)
  target_link_libraries(evex_emulator PRIVATE neap_test_support)
  # SIMDe lets signed lanes overflow.
  target_compile_options(evex_emulator PRIVATE -mavx2 -mfma -mf16c -Wno-psabi
                         -fno-sanitize=signed-integer-overflow)
  target_sources(test_maps_jit PRIVATE $<TARGET_OBJECTS:evex_emulator>)
  target_compile_definitions(test_maps_jit PRIVATE HAS_EVEX_EMULATOR)
endif()
