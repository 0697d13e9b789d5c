# Other projects' libraries stand in Libs.private. Under Requires.private, even those who link
# dynamically would need their development files.
function(neap_install_pc name description)
  cmake_parse_arguments(PARSE_ARGV 2 pc "" "" "REQUIRES;REQUIRES_PRIVATE;LIBS_PRIVATE")
  foreach(field pc_REQUIRES pc_REQUIRES_PRIVATE pc_LIBS_PRIVATE)
    list(JOIN ${field} " " ${field})
  endforeach()
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
             OUTPUT_VARIABLE prefix)
  foreach(folder LIBDIR INCLUDEDIR)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder} BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
               OUTPUT_VARIABLE ${folder})
  endforeach()
  file(CONFIGURE OUTPUT ${name}.pc @ONLY CONTENT [[
prefix=${pcfiledir}/@prefix@
libdir=${prefix}/@LIBDIR@
includedir=${prefix}/@INCLUDEDIR@

Name: @name@
Description: @description@
Version: @PROJECT_VERSION@
Requires: @pc_REQUIRES@
Requires.private: @pc_REQUIRES_PRIVATE@
Libs: -L${libdir} -l@name@
Libs.private: @pc_LIBS_PRIVATE@
Cflags: -I${includedir}
]])
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# What linking these libraries statically takes. Only pkg-config knows what they need in turn.
function(neap_static_flags result)
  find_package(PkgConfig QUIET)
  set(flags)
  foreach(name ${ARGN})
    string(REGEX REPLACE "^(png|jpeg)$" "lib\\1" module ${name})
    set(found)
    if(PKG_CONFIG_FOUND AND NOT CMAKE_CROSSCOMPILING)
      execute_process(COMMAND ${PKG_CONFIG_EXECUTABLE} --static --libs ${module}
                      OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endif()
    if(NOT found)
      string(REPLACE png "png -lz" found -l${name})
    endif()
    separate_arguments(found UNIX_COMMAND "${found}")
    list(APPEND flags ${found})
  endforeach()
  # Debian's libsndfile names one whose development files it does not bring along.
  find_library(lame mp3lame NO_CACHE)
  if(NOT lame)
    list(REMOVE_ITEM flags -lmp3lame)
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE loader)
neap_install_pc(neap "${PROJECT_DESCRIPTION}" LIBS_PRIVATE -lyaml -pthread ${loader} -lm)
neap_static_flags(codecs ${NEAP_CODECS})
neap_install_pc(neap-media "Image and sound files for Neap" REQUIRES neap LIBS_PRIVATE ${codecs} -lm)
if(TARGET neap_lua)
  neap_install_pc(neap-lua "Neap's module, for a host that links Lua 5.4 itself"
                  REQUIRES neap REQUIRES_PRIVATE neap-media)
endif()
