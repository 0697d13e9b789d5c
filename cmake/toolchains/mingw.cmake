# Debian's MinGW-w64 cross compiler for Windows x64, with Wine to run the result.
# NEAP_WINDOWS_LIBRARIES names the prefix into which the libraries have been installed.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES NEAP_WINDOWS_LIBRARIES)
set(CMAKE_FIND_ROOT_PATH ${NEAP_WINDOWS_LIBRARIES} /usr/x86_64-w64-mingw32)
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(ZLIB_USE_STATIC_LIBS ON)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
