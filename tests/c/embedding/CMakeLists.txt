add_executable(plugin ${PROJECT_SOURCE_DIR}/examples/plugin.c)
target_link_libraries(plugin PRIVATE neap)
add_test(NAME example_plugin COMMAND plugin 2 1 -3 3)
set_tests_properties(example_plugin PROPERTIES PASS_REGULAR_EXPRESSION "\\[8, 4, 2, 27\\]")
