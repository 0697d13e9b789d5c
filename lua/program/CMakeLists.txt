# The report's page, with its style and scripts put in, becomes an array of bytes.
set(page ${CMAKE_CURRENT_SOURCE_DIR}/report/page)
file(GLOB page_files CONFIGURE_DEPENDS ${page}/*)
add_custom_command(OUTPUT page_text.c DEPENDS ${page_files} report/embed.cmake
                   COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=page_text.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/report/embed.cmake VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS *.c report/*.c)
add_executable(neap_program ${sources} page_text.c)
neap_add_platform(neap_program .)
set_target_properties(neap_program PROPERTIES OUTPUT_NAME neap EXPORT_NAME program)
add_executable(neap::program ALIAS neap_program)
target_include_directories(neap_program PRIVATE .)
target_compile_definitions(neap_program PRIVATE _XOPEN_SOURCE=700)
target_link_libraries(neap_program PRIVATE neap_lua_static neap_media_static neap_static m)
