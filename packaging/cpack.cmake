# `cpack` makes an archive, and on Debian also a .deb.
set(CPACK_PACKAGE_VENDOR "The Neap authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR} CACHE STRING "The maintainer of the packages")
set(CPACK_PACKAGE_DESCRIPTION "Neap runs tensor pipelines from Lua, YAML or ONNX on SIMD code and threads.
This package holds the program, the Lua module, the libraries and their headers.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_GENERATOR TGZ)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
endif()

# A binary may need the glibc that it was built with, so the archive's name says which.
string(TOLOWER neap-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}
       CPACK_PACKAGE_FILE_NAME)
find_file(features features.h PATHS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH
          NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
if(features)
  file(STRINGS ${features} minor REGEX "^#define[ \t]+__GLIBC_MINOR__")
  if(minor MATCHES "[0-9]+")
    string(APPEND CPACK_PACKAGE_FILE_NAME -glibc2.${CMAKE_MATCH_0})
  endif()
endif()

find_program(shlibdeps dpkg-shlibdeps NO_CACHE)
if(shlibdeps AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "lua5.4, liblua5.4-dev, libyaml-dev, libpng-dev, libjpeg-dev, libsndfile1-dev, ocl-icd-libopencl1")
if(NEAP_PACKS_RELOCATIONS) # which no symbol reveals to dpkg-shlibdeps
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36)")
endif()
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
