#include "base/windows/system.h"

#include <errno.h>
#include <string.h>
#include <wchar.h>

bool np_narrow(const wchar_t *wide, char *text, size_t capacity)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)capacity, NULL, NULL) > 0;
}

static int make_full(const wchar_t *given, wchar_t wide[NP_PATH_BYTES])
{
    enum { PREFIX = sizeof "\\\\?\\UNC\\" };
    wchar_t *full = wide + PREFIX;
    const DWORD length = GetFullPathNameW(given, NP_PATH_BYTES - PREFIX, full, NULL);
    if (length == 0 || length >= NP_PATH_BYTES - PREFIX) {
        return length == 0 ? np_last_cause() : ENAMETOOLONG;
    }
    const bool is_ready = wcsncmp(full, L"\\\\?\\", 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0;
    const bool is_remote = !is_ready && wcsncmp(full, L"\\\\", 2) == 0;
    const wchar_t *prefix = is_ready ? L"" : is_remote ? L"\\\\?\\UNC\\" : L"\\\\?\\";
    full += is_remote ? 2 : 0;
    wmemcpy(wide, prefix, wcslen(prefix));
    wmemmove(wide + wcslen(prefix), full, wcslen(full) + 1);
    return 0;
}

int np_path_widen(const char *path, wchar_t wide[NP_PATH_BYTES])
{
    wchar_t given[NP_PATH_BYTES];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, NP_PATH_BYTES)) {
        return GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : np_last_cause();
    }
    return given[0] ? make_full(given, wide) : ENOENT;
}

static size_t skip_parts(const char *path, size_t at, int count)
{
    for (; count > 0; count--) {
        at += strcspn(path + at, np_platform.separators);
        at += path[at] != '\0';
    }
    return at;
}

size_t np_path_root(const char *path)
{
    if (!np_path_is_separator(path[0])) {
        return path[0] && path[1] == ':' ? 2 + (size_t)np_path_is_separator(path[2]) : 0;
    }
    if (!np_path_is_separator(path[1])) {
        return 1;
    }
    return skip_parts(path, 2, strncmp(path + 2, "?\\UNC\\", 6) == 0 ? 4 : 2);
}

/* Opens a file or a folder to ask about it, which works even while another program has it locked.
 */
static int open_to_ask(const wchar_t *wide, HANDLE *handle)
{
    *handle = CreateFileW(wide, FILE_READ_ATTRIBUTES, NP_SHARE_ALL, NULL, OPEN_EXISTING,
                          FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return *handle == INVALID_HANDLE_VALUE ? np_last_cause() : 0;
}

int np_path_resolve(const char *path, char real[NP_PATH_BYTES])
{
    wchar_t wide[NP_PATH_BYTES];
    HANDLE handle;
    int cause = np_path_widen(path, wide);
    if (cause == 0 && !np_names_device(wide) && (cause = open_to_ask(wide, &handle)) == 0) {
        /* Some virtual drives cannot tell, and leave the path as it is. */
        const DWORD length = GetFinalPathNameByHandleW(handle, wide, NP_PATH_BYTES, 0);
        CloseHandle(handle);
        cause = length == 0 ? np_path_widen(path, wide) : length < NP_PATH_BYTES ? 0 : ENAMETOOLONG;
    }
    return cause != 0 || np_narrow(wide, real, NP_PATH_BYTES) ? cause : ENAMETOOLONG;
}

/* A pipe is not opened, since that would use up a connection. */
int np_path_inspect(const char *path, np_file_facts *facts)
{
    wchar_t wide[NP_PATH_BYTES];
    HANDLE handle;
    *facts = (np_file_facts){0};
    int cause = np_path_widen(path, wide);
    if (cause == 0 && !np_names_device(wide) && (cause = open_to_ask(wide, &handle)) == 0) {
        cause = np_file_inspect(np_file_of(handle), facts);
        CloseHandle(handle);
    }
    return cause;
}

void np_path_remove(const char *path)
{
    wchar_t wide[NP_PATH_BYTES];
    if (np_path_widen(path, wide) == 0) {
        DeleteFileW(wide);
    }
}

int np_folder_create(const char *path)
{
    wchar_t wide[NP_PATH_BYTES];
    const int cause = np_path_widen(path, wide);
    if (cause != 0 || GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES ||
        CreateDirectoryW(wide, NULL) || GetLastError() == ERROR_ALREADY_EXISTS) {
        return cause;
    }
    return np_last_cause();
}

/* getenv() would give it in the host's code page. */
const char *np_path_variable(const char *name, char room[NP_PATH_BYTES])
{
    wchar_t wide_name[64];
    wchar_t value[NP_PATH_BYTES];
    MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, ARRAYSIZE(wide_name));
    const DWORD length = GetEnvironmentVariableW(wide_name, value, NP_PATH_BYTES);
    const bool is_set = length > 0 && length < NP_PATH_BYTES;
    return is_set && np_narrow(value, room, NP_PATH_BYTES) ? room : NULL;
}
