add_library(lazy_device STATIC lazy/lazy_device.c)
target_include_directories(lazy_device PUBLIC .)
target_link_libraries(lazy_device PUBLIC neap_test_support PRIVATE npu_backend)
foreach(name advice claims faults random residence scripts sides)
  target_link_libraries(test_partitions_${name} PRIVATE lazy_device)
endforeach()
target_link_libraries(test_partitions_scripts PRIVATE neap_lua_static)

add_test(NAME example_npu COMMAND npu)
set_tests_properties(example_npu PROPERTIES PASS_REGULAR_EXPRESSION
                     "npu:0: matmul add relu matmul tanh\ncpu: softmax\n2048 of 2048 ")
