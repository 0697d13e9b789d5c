# The checks are compiled once for each instruction set, as the kernels are.
foreach(isa scalar avx2 avx512 neon)
  if(TARGET neap_kernels_${isa})
    add_library(vector_checks_${isa} OBJECT isa/checks.c)
    target_link_libraries(vector_checks_${isa} PRIVATE neap_test_support)
    target_compile_definitions(vector_checks_${isa} PRIVATE
                               $<TARGET_PROPERTY:neap_kernels_${isa},COMPILE_DEFINITIONS>)
    target_compile_options(vector_checks_${isa} PRIVATE
                           $<TARGET_PROPERTY:neap_kernels_${isa},COMPILE_OPTIONS>)
    string(TOUPPER ${isa} upper)
    target_compile_definitions(test_simd_vector PRIVATE HAS_${upper})
    target_sources(test_simd_vector PRIVATE $<TARGET_OBJECTS:vector_checks_${isa}>)
  endif()
endforeach()
