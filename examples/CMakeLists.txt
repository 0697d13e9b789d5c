if(NEAP_TESTS)
  add_executable(sharpen sharpen.c)
  target_link_libraries(sharpen PRIVATE neap_media neap)
endif()
