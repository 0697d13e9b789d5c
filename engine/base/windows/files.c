/* Open files. */
#include "base/windows/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static DWORD find_message(DWORD code, DWORD language, wchar_t *text, DWORD capacity)
{
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                              FORMAT_MESSAGE_MAX_WIDTH_MASK,
                          NULL, code, language, text, capacity, NULL);
}

void np_cause_describe(int cause, char *text, size_t capacity)
{
    if (cause > 0) {
        strerror_s(text, capacity, cause);
        return;
    }
    wchar_t wide[256];
    const DWORD english = MAKELANGID(LANG_ENGLISH, SUBLANG_ENGLISH_US);
    DWORD length = find_message((DWORD)-cause, english, wide, ARRAYSIZE(wide));
    length = length ? length : find_message((DWORD)-cause, 0, wide, ARRAYSIZE(wide));
    while (length > 0 && wcschr(L" .\r\n", wide[length - 1])) {
        wide[--length] = L'\0';
    }
    if (length == 0 || !np_narrow(wide, text, capacity)) {
        (void)snprintf(text, capacity, "Windows error %d", -cause);
    }
}

/* Others may replace or remove the file meanwhile, as on other systems. */
int np_file_open(const char *path, bool is_resolved, int *file)
{
    wchar_t wide[NP_PATH_BYTES];
    (void)is_resolved; /* to refuse links would also refuse files that are kept in a cloud */
    *file = -1;
    int cause = np_path_widen(path, wide);
    if (cause != 0) {
        return cause;
    }
    *file = np_file_of(CreateFileW(wide, GENERIC_READ, NP_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL));
    cause = *file == -1 ? np_last_cause() : 0;
    np_file_facts facts;
    const bool is_folder = cause == -ERROR_ACCESS_DENIED && !np_names_device(wide) &&
                           np_path_inspect(path, &facts) == 0 && !facts.is_regular;
    return is_folder ? EISDIR : cause;
}

int np_file_inspect(int file, np_file_facts *facts)
{
    BY_HANDLE_FILE_INFORMATION found;
    *facts = (np_file_facts){0};
    if (GetFileType(np_handle_of(file)) != FILE_TYPE_DISK) {
        return 0;
    }
    if (!GetFileInformationByHandle(np_handle_of(file), &found)) {
        return np_last_cause();
    }
    *facts = (np_file_facts){
        !(found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY),
        (uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow,
        {found.dwVolumeSerialNumber, (uint64_t)found.nFileIndexHigh << 32 | found.nFileIndexLow}};
    return 0;
}

void np_file_close(int file)
{
    CloseHandle(np_handle_of(file));
}

static DWORD portion_of(size_t bytes)
{
    return bytes < NP_MOST_BYTES_AT_ONCE ? (DWORD)bytes : NP_MOST_BYTES_AT_ONCE;
}

int np_file_read_some(int file, int64_t offset, void *buffer, size_t capacity, size_t *count)
{
    OVERLAPPED place = {0};
    place.Offset = (DWORD)offset;
    place.OffsetHigh = (DWORD)(offset >> 32);
    DWORD got = 0;
    const bool succeeded = ReadFile(np_handle_of(file), buffer, portion_of(capacity), &got,
                                    offset == NP_ONWARD ? NULL : &place);
    const int cause = succeeded ? 0 : np_last_cause();
    *count = got;
    const bool is_usual =
        cause == -ERROR_HANDLE_EOF || cause == -ERROR_BROKEN_PIPE || cause == -ERROR_MORE_DATA;
    return is_usual ? 0 : cause;
}

int np_write_parts(int file, const neap_bytes *parts, size_t count)
{
    for (const neap_bytes *part = parts; count-- > 0; part++) {
        DWORD wrote = 0;
        for (size_t done = 0; done < part->count; done += wrote) {
            if (!WriteFile(np_handle_of(file), (const char *)part->data + done,
                           portion_of(part->count - done), &wrote, NULL)) {
                return np_last_cause();
            }
            if (wrote == 0) {
                return ENOSPC;
            }
        }
    }
    return 0;
}

int np_file_seek(int file, uint64_t offset)
{
    const LARGE_INTEGER place = {.QuadPart = (LONGLONG)offset};
    return SetFilePointerEx(np_handle_of(file), place, NULL, FILE_BEGIN) ? 0 : np_last_cause();
}
