option(NEAP_TESTS "Build the tests" OFF)
option(NEAP_AVX512 "Build the AVX-512 kernels, on x86-64" ON)
option(NEAP_EMULATE_AVX512 "Build the AVX-512 path on SIMDe, to test it on AVX2 machines" OFF)
option(NEAP_COVERAGE "Count the lines of engine/ and lua/ that run, for gcov" OFF)
set(NEAP_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Implicit contraction would give different bits on different machines.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-missing-field-initializers -Werror)

# Applies to the targets and folders that are added after the call.
macro(neap_sanitize)
  add_compile_options(-fsanitize=${NEAP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${NEAP_SANITIZE})
endmacro()

# Gives a shared library its version, and hides every name but the public ones.
function(neap_publish library)
  set(script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${library} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                        LINK_DEPENDS ${script})
  target_link_options(${library} PRIVATE "LINKER:--version-script=${script}")
  neap_link_small(${library})
endfunction()
