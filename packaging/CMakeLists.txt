# What `cmake --install` puts where. All of it works from any prefix.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(source ${PROJECT_SOURCE_DIR})
set(data ${CMAKE_INSTALL_DATADIR})

if(TARGET neap_lua_module)
  install(TARGETS neap_lua_module DESTINATION ${CMAKE_INSTALL_LIBDIR}/lua/5.4)
  install(DIRECTORY ${source}/lua/stubs DESTINATION ${data}/neap)
endif()

set(shared neap neap_media)
install(DIRECTORY ${source}/engine/include/ TYPE INCLUDE)
if(TARGET neap_program)
  list(APPEND shared neap_lua)
  install(DIRECTORY ${source}/lua/include/ TYPE INCLUDE)
  install(TARGETS neap_program EXPORT neap)
  install(FILES neap.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES neap.bash DESTINATION ${data}/bash-completion/completions RENAME neap)
  install(FILES neap.zsh DESTINATION ${data}/zsh/site-functions RENAME _neap)
endif()
list(TRANSFORM shared APPEND _static OUTPUT_VARIABLE static)
install(TARGETS ${shared} ${static} EXPORT neap INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
list(REMOVE_ITEM shared neap)
set_property(TARGET ${shared} APPEND PROPERTY INSTALL_RPATH $ORIGIN)

install(FILES ${source}/schema/neap.schema.json DESTINATION ${data}/neap)
install(FILES ${source}/README.md ${source}/LICENSE DESTINATION ${data}/doc/neap)
install(DIRECTORY ${source}/docs ${source}/examples DESTINATION ${data}/doc/neap
        PATTERN CMakeLists.txt EXCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/neap)
configure_file(neap-config.cmake.in neap-config.cmake @ONLY)
write_basic_package_version_file(neap-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT neap NAMESPACE neap:: FILE neap-targets.cmake DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/neap-config.cmake ${source}/cmake/find_lua.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/neap-config-version.cmake DESTINATION ${package})

include(pkg_config.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cpack.cmake)
endif()
