foreach(name advice host borrowed sandbox faults)
  target_link_libraries(test_lua_${name} PRIVATE neap_lua_static)
endforeach()
