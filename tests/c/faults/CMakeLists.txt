# The linker sends the library's calls of these functions to sweep/inject_*.c.
set(wrapped np_clock mmap mprotect munmap pthread_create open read pread write close linkat rename)
foreach(name allocate bulk copy defer grow print substring text)
  list(APPEND wrapped np_region_${name})
endforeach()
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)

file(GLOB sources CONFIGURE_DEPENDS sweep/*.c)
add_library(fault_sweep OBJECT ${sources})
target_link_libraries(fault_sweep PUBLIC neap_test_support npu_backend ${CMAKE_DL_LIBS})
target_link_options(fault_sweep INTERFACE ${wrapped})
target_link_libraries(test_faults_memory PRIVATE fault_sweep)
target_link_libraries(test_faults_system PRIVATE fault_sweep)
