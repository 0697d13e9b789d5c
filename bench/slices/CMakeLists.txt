add_executable(neap_slices EXCLUDE_FROM_ALL slices.c)
target_include_directories(neap_slices PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(neap_slices PRIVATE neap)
