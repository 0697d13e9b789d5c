add_executable(neap_device EXCLUDE_FROM_ALL cublas.c device.c)
target_include_directories(neap_device PRIVATE ${PROJECT_SOURCE_DIR}/engine ${PROJECT_SOURCE_DIR})
target_link_libraries(neap_device PRIVATE neap_static ${CMAKE_DL_LIBS})
