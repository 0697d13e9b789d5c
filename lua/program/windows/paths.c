#include "wide.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PATH = 32768, MOVE_ATTEMPTS = 20, MOVE_PAUSE_MS = 25, NAME_ATTEMPTS = 100 };

const char path_separators[] = "/\\";

size_t root_length(const char *path)
{
    const size_t drive = path[0] && path[1] == ':' ? 2 : 0;
    return drive + (path[drive] == '/' || path[drive] == '\\');
}

int compare_paths(const char *first, const char *second)
{
    wchar_t *a = widen(first);
    wchar_t *b = widen(second);
    const int order = CompareStringOrdinal(a, -1, b, -1, TRUE) - CSTR_EQUAL;
    free(b);
    free(a);
    return order;
}

static const char *reason_for(DWORD code)
{
    static char text[512];
    DWORD length = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  code, 0, text, sizeof text, NULL);
    while (length > 0 && strchr(" .\r\n", text[length - 1])) {
        text[--length] = '\0';
    }
    return length > 0 ? text : "Windows refuses it";
}

/* Gives 0 or the error. A device or a pipe gets no handle, as that would use up a connection. */
static DWORD open_existing(const char *path, DWORD access, HANDLE *handle)
{
    wchar_t *wide = widen_path(path);
    *handle =
        wcsncmp(wide, L"\\\\.\\", 4) == 0
            ? NULL
            : CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                          NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    const DWORD code = *handle == INVALID_HANDLE_VALUE ? GetLastError() : 0;
    *handle = code ? NULL : *handle;
    free(wide);
    return code;
}

path_facts inspect_path(const char *path)
{
    HANDLE handle;
    path_facts facts = {.exists = open_existing(path, FILE_READ_ATTRIBUTES, &handle) == 0};
    BY_HANDLE_FILE_INFORMATION found;
    FILE_BASIC_INFO times;
    if (handle && GetFileInformationByHandle(handle, &found) &&
        GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times)) {
        facts.is_folder = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
        facts.is_regular = !facts.is_folder;
        facts.serial = (int64_t)((uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow);
        facts.bytes = (int64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow;
        /* FAT keeps only the second. */
        facts.changed =
            (uint64_t)times.ChangeTime.QuadPart + (uint64_t)times.LastWriteTime.QuadPart;
    }
    if (handle) {
        CloseHandle(handle);
    }
    return facts;
}

char *real_path(const char *path)
{
    HANDLE handle;
    if (open_existing(path, FILE_READ_ATTRIBUTES, &handle) != 0 || !handle) {
        return NULL;
    }
    wchar_t *wide = allocate_zeros(LONGEST_PATH, sizeof *wide);
    const DWORD length = GetFinalPathNameByHandleW(handle, wide, LONGEST_PATH, 0);
    CloseHandle(handle);
    char *real = NULL;
    if (length > 0 && length < LONGEST_PATH) {
        const bool is_remote = wcsncmp(wide, L"\\\\?\\UNC\\", 8) == 0;
        wchar_t *start = wide + (is_remote ? 6 : 4);
        *start = is_remote ? L'/' : *start;
        real = narrow(start);
        for (char *c = real; (c = strchr(c, '\\'));) {
            *c = '/';
        }
    }
    free(wide);
    return real;
}

static DWORD create_folder(const char *path)
{
    wchar_t *wide = widen_path(path);
    const DWORD code = CreateDirectoryW(wide, NULL) ? 0 : GetLastError();
    free(wide);
    return code;
}

const char *make_folder(const char *path)
{
    const DWORD code = create_folder(path);
    return code == 0 || code == ERROR_ALREADY_EXISTS ? NULL : reason_for(code);
}

/* The right to write a file's data is also the right to add a file to a folder. Whoever holds a
 * file now may have let go by the time that it is replaced. */
const char *refusal_to_write(const char *path, bool as_folder)
{
    const path_facts facts = inspect_path(path);
    if (as_folder && facts.is_regular) {
        return reason_for(ERROR_DIRECTORY);
    }
    HANDLE handle;
    const DWORD code = open_existing(path, FILE_WRITE_DATA, &handle);
    if (handle) {
        CloseHandle(handle);
    }
    return code == 0 || code == ERROR_SHARING_VIOLATION ? NULL : reason_for(code);
}

static void copy_permissions(const wchar_t *from, const wchar_t *to)
{
    DWORD bytes = 0;
    GetFileSecurityW(from, DACL_SECURITY_INFORMATION, NULL, 0, &bytes);
    void *security = allocate_zeros(bytes, 1);
    if (GetFileSecurityW(from, DACL_SECURITY_INFORMATION, security, bytes, &bytes)) {
        SetFileSecurityW(to, DACL_SECURITY_INFORMATION, security);
    }
    free(security);
}

/* Virus scanners and indexers hold a new file for a moment. */
const char *replace_file(const char *path, const char *replacement)
{
    wchar_t *from = widen_path(replacement);
    wchar_t *to = widen_path(path);
    copy_permissions(to, from);
    DWORD code = 0;
    for (int attempt = 0; attempt < MOVE_ATTEMPTS; attempt++) {
        code = MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : GetLastError();
        if (code != ERROR_ACCESS_DENIED && code != ERROR_SHARING_VIOLATION) {
            break;
        }
        Sleep(MOVE_PAUSE_MS);
    }
    free(to);
    free(from);
    return code ? reason_for(code) : NULL;
}

void remove_path(const char *path)
{
    wchar_t *wide = widen_path(path);
    if (!DeleteFileW(wide)) {
        RemoveDirectoryW(wide);
    }
    free(wide);
}

bool make_temporary_folder(char **path)
{
    wchar_t wide[MAX_PATH + 1] = L"";
    GetTempPathW(ARRAYSIZE(wide), wide);
    char *parent = narrow(wide);
    DWORD code = ERROR_ALREADY_EXISTS;
    *path = NULL;
    for (int attempt = 0; attempt < NAME_ATTEMPTS && code == ERROR_ALREADY_EXISTS; attempt++) {
        free(*path);
        *path = new_text("%sneap-%lu-%d", parent, GetCurrentProcessId(), attempt);
        code = create_folder(*path);
    }
    free(parent);
    return code == 0;
}
