add_subdirectory(accuracy)
add_subdirectory(native)
