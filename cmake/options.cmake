if(PROJECT_IS_TOP_LEVEL)
  set(lua_default ON)
else()
  set(lua_default AUTO)
endif()
set(NEAP_LUA ${lua_default} CACHE STRING
    "Build what needs Lua: ON, OFF, AUTO (if Lua is found) or MODULE (only the module)")
option(NEAP_INSTALL "Make the rules for installing" ${PROJECT_IS_TOP_LEVEL})
option(NEAP_WERROR "Make warnings errors, where Neap is the top project" ON)
option(NEAP_TESTS "Build the tests" OFF)
option(NEAP_AVX512 "Build the AVX-512 kernels, on x86-64" ON)
option(NEAP_EMULATE_AVX512 "Build the AVX-512 path on SIMDe, to test it on AVX2 machines" OFF)
option(NEAP_COVERAGE "Count the lines of engine/ and lua/ that run, for gcov" OFF)
set(NEAP_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NEAP_TESTS AND (NOT PROJECT_IS_TOP_LEVEL OR NOT NEAP_LUA OR NEAP_LUA STREQUAL MODULE))
  message(FATAL_ERROR "NEAP_TESTS needs Neap as the top project, and NEAP_LUA=ON")
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
elseif(NOT NEAP_INSTALL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON) # so a host builds only what it links
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# These hide a host's settings, also those in the cache.
foreach(config ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER ${config} config)
  set(CMAKE_${config}_POSTFIX "")
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_${config} OFF)
  foreach(kind RUNTIME LIBRARY ARCHIVE)
    if(NOT PROJECT_IS_TOP_LEVEL AND CMAKE_${kind}_OUTPUT_DIRECTORY_${config})
      set(CMAKE_${kind}_OUTPUT_DIRECTORY_${config} ${CMAKE_${kind}_OUTPUT_DIRECTORY}/${config})
    endif()
  endforeach()
endforeach()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_UNITY_BUILD OFF)

# Makes the shared library TARGET and its twin TARGET_static known as neap::ALIAS and
# neap::ALIAS_static, in files named after NAME. The shared one exports only the public names.
function(neap_publish target name alias)
  foreach(form "" _static)
    set_target_properties(${target}${form} PROPERTIES OUTPUT_NAME ${name} EXPORT_NAME ${alias}${form})
    add_library(neap::${alias}${form} ALIAS ${target}${form})
  endforeach()
  set(script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                        LINK_DEPENDS ${script})
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  neap_link_small(${target})
endfunction()
