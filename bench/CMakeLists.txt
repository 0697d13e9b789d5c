add_subdirectory(accuracy)
add_subdirectory(native)
add_subdirectory(slices)
