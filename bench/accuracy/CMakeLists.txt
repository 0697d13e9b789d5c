# It shares its references and samples with the tests.
if(NEAP_TESTS)
  add_executable(neap_accuracy EXCLUDE_FROM_ALL accuracy.c)
  target_link_libraries(neap_accuracy PRIVATE neap_test_support)
endif()
