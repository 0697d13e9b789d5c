add_executable(neap_slices EXCLUDE_FROM_ALL slices.c)
target_link_libraries(neap_slices PRIVATE neap)
