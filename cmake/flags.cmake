# How the sources are compiled. The results keep their bits whatever a host or a packager asks for.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")

# Other people's flags also name the target, the sysroot and sanitizers, so they have to stay, and
# later flags undo the harmful ones. SHELL: keeps CMake from dropping these as repeats.
function(neap_undo_foreign_flags)
  set(exact "-fno-fast-math -fno-lto")
  if(NOT PROJECT_IS_TOP_LEVEL OR "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${config}}" MATCHES -Ofast)
    string(PREPEND exact "-O2 ")
  endif()
  if(CMAKE_C_COMPILER_ID STREQUAL GNU) # Clang would take the first to ask for strict exceptions
    string(APPEND exact " -fno-unsafe-math-optimizations -fno-single-precision-constant")
  endif()
  add_link_options("SHELL:${exact}") # or loading the library would flush the process's denormals

  # Each kernel names its own instruction set, and a vectoriser that is given FMA may use it.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    string(APPEND exact " -mno-avx -mfpmath=sse")
  endif()
  # The kernels' own -mavx2 and the like would count as repeats.
  get_directory_property(inherited COMPILE_OPTIONS)
  string(REGEX REPLACE "-m(avx[-0-9a-z]*|fma4?|f16c)" "" inherited "${inherited}")
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${inherited}")
  add_compile_options("SHELL:${exact} -ffp-contract=off -fno-math-errno")
endfunction()

string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
if(NOT PROJECT_IS_TOP_LEVEL OR " ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${config}}" MATCHES
                               " -(m|Ofast|flto|f[-a-z]*(math|precision))")
  neap_undo_foreign_flags()
endif()

# Implicit contraction would give different bits on different machines.
add_compile_options(-ffp-contract=off -fno-math-errno)

if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                      -Wno-missing-field-initializers)
  if(NEAP_WERROR)
    add_compile_options(-Werror)
  endif()
else()
  add_compile_options(-w)
  # A host's headers could shadow ours, and its libraries could bring flags that come after ours.
  set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "" LINK_LIBRARIES "")
endif()

# Applies to the targets and folders that are added after the call.
macro(neap_sanitize)
  add_compile_options(-fsanitize=${NEAP_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${NEAP_SANITIZE})
endmacro()
