#include "wide.h"

#include <stdlib.h>
#include <string.h>

wchar_t *widen(const char *text)
{
    const size_t capacity = strlen(text) + 1;
    wchar_t *wide = allocate_zeros(capacity, sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)capacity);
    return wide;
}

char *narrow(const wchar_t *wide)
{
    const size_t capacity = 3 * wcslen(wide) + 1;
    char *text = allocate_zeros(capacity, 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)capacity, NULL, NULL);
    return text;
}

wchar_t *widen_path(const char *path)
{
    wchar_t *given = widen(path);
    const DWORD capacity = GetFullPathNameW(given, 0, NULL, NULL);
    if (capacity == 0) {
        return given;
    }
    wchar_t *wide = allocate_zeros(capacity, sizeof *wide);
    GetFullPathNameW(given, capacity, wide, NULL);
    free(given);
    if (wcsncmp(wide, L"\\\\?\\", 4) == 0 || wcsncmp(wide, L"\\\\.\\", 4) == 0) {
        return wide;
    }
    char *full = narrow(wide);
    char *prefixed =
        full[0] == '\\' ? new_text("\\\\?\\UNC%s", full + 1) : new_text("\\\\?\\%s", full);
    free(wide);
    wide = widen(prefixed);
    free(prefixed);
    free(full);
    return wide;
}
