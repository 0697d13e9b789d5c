target_link_libraries(test_realtime_audio_chain PRIVATE ${CMAKE_DL_LIBS})
# A sanitizer brings its own malloc, locks and system calls.
if(NEAP_SANITIZE)
  target_compile_definitions(test_realtime_audio_chain PRIVATE SANITIZED)
endif()
