/* What the files of this folder share. */
#ifndef NP_BASE_WINDOWS_SYSTEM_H
#define NP_BASE_WINDOWS_SYSTEM_H

#include "base/platform.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define NP_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* ReadFile() and WriteFile() count in 32 bits, and network drives refuse much less. */
#define NP_MOST_BYTES_AT_ONCE (16 << 20)

static inline int np_last_cause(void)
{
    const int code = (int)GetLastError();
    return code > 0 ? -code : -ERROR_GEN_FAILURE;
}

/* A handle has only 32 significant bits, and the invalid one is -1. */
static inline int np_file_of(HANDLE handle)
{
    return (int)(intptr_t)handle;
}

static inline HANDLE np_handle_of(int file)
{
    return (HANDLE)(intptr_t)file; // NOLINT(performance-no-int-to-ptr)
}

/* The full path in UTF-16, in the form "\\?\C:\..." that is free of the limit of 260 characters, or
 * "\\.\..." for a device or a pipe. */
int np_path_widen(const char *path, wchar_t wide[NP_PATH_BYTES]);

static inline bool np_names_device(const wchar_t *wide)
{
    return wcsncmp(wide, L"\\\\.\\", 4) == 0;
}

/* False if it does not fit. */
bool np_narrow(const wchar_t *wide, char *text, size_t capacity);

#endif
