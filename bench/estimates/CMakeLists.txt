add_executable(neap_estimates EXCLUDE_FROM_ALL cases.c estimates.c loop.c overhead.c)
target_include_directories(neap_estimates PRIVATE ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR})
target_link_libraries(neap_estimates PRIVATE neap_static)
set_source_files_properties(loop.c PROPERTIES COMPILE_OPTIONS -O3)
