add_library(npu_backend STATIC npu.c)
target_include_directories(npu_backend PUBLIC . $<TARGET_PROPERTY:neap,INTERFACE_INCLUDE_DIRECTORIES>)
add_executable(npu main.c)
target_link_libraries(npu PRIVATE npu_backend neap m)
