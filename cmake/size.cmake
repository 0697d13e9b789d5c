# What keeps the library small. tests/structure/size holds it to its limit.
include(CheckLinkerFlag)
include(CheckSymbolExists)

option(NEAP_PACK_RELOCATIONS "Pack relocations where possible; the result needs glibc 2.36"
       ${PROJECT_IS_TOP_LEVEL})

check_symbol_exists(DT_RELR elf.h NEAP_LIBC_READS_PACKED)
check_linker_flag(C "LINKER:--fatal-warnings,-z,pack-relative-relocs" NEAP_LINKER_PACKS)
check_linker_flag(C "LINKER:--fatal-warnings,--gc-sections" NEAP_LINKER_COLLECTS)
set(NEAP_PACKS_RELOCATIONS OFF)
if(NEAP_PACK_RELOCATIONS AND NEAP_LIBC_READS_PACKED AND NEAP_LINKER_PACKS)
  set(NEAP_PACKS_RELOCATIONS ON)
endif()

# Drops what a shared library does not need.
function(neap_link_small library)
  if(NEAP_PACKS_RELOCATIONS)
    target_link_options(${library} PRIVATE LINKER:-z,pack-relative-relocs)
  endif()
  if(NEAP_LINKER_COLLECTS)
    target_link_options(${library} PRIVATE LINKER:--gc-sections)
  endif()
endfunction()

# Optimises these sources for size, in a release build.
function(neap_compile_small)
  if(NOT NEAP_SANITIZE AND NOT NEAP_COVERAGE)
    set(options -Os -ffunction-sections -fdata-sections)
    if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
      # Or it would copy and clear each struct with a slow `rep`.
      list(APPEND options -mstringop-strategy=libcall -malign-data=abi)
    endif()
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS "$<$<CONFIG:Release>:${options}>")
  endif()
endfunction()
