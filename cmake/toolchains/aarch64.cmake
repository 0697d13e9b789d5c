# Debian's cross compiler for Linux on aarch64, with qemu to run the result. NEAP_ARM_LIBRARIES names
# a folder into which the arm64 packages of the libraries have been unpacked.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES NEAP_ARM_LIBRARIES)
set(CMAKE_FIND_ROOT_PATH ${NEAP_ARM_LIBRARIES} /usr/aarch64-linux-gnu)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${NEAP_ARM_LIBRARIES}/usr/include
    ${NEAP_ARM_LIBRARIES}/usr/include/aarch64-linux-gnu)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
