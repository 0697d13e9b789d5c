add_subdirectory(accuracy)
add_subdirectory(estimates)
add_subdirectory(native)
add_subdirectory(slices)
