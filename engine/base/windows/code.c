/* Pages, generated code and loaded libraries. */
#include "base/windows/system.h"

#include <stdio.h>
#include <string.h>

/* Large pages need a privilege that programs do not have. */
void np_prefer_huge_pages(void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
}

void *np_code_map(size_t bytes)
{
    return VirtualAlloc(NULL, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

bool np_code_seal(void *pages, size_t bytes)
{
    DWORD before;
    return VirtualProtect(pages, bytes, PAGE_EXECUTE_READ, &before) &&
           FlushInstructionCache(GetCurrentProcess(), pages, bytes);
}

void np_code_unmap(void *pages, size_t bytes)
{
    (void)bytes;
    VirtualFree(pages, 0, MEM_RELEASE);
}

void np_code_dump(const char *path, neap_bytes code, const char *line)
{
    (void)line;
    np_draft draft;
    const int cause = np_draft_begin(&draft, path);
    np_draft_end(&draft, cause ? cause : np_write_parts(draft.file, &code, 1));
}

/* Windows would also look in the current folder, where anyone may have left a library. */
static HMODULE load_from_path(const wchar_t *file)
{
    wchar_t folders[4 * NP_PATH_BYTES];
    wchar_t found[NP_PATH_BYTES];
    DWORD length = GetEnvironmentVariableW(L"PATH", folders, ARRAYSIZE(folders));
    if (length == 0 || length >= ARRAYSIZE(folders)) {
        return NULL;
    }
    length = SearchPathW(folders, file, NULL, ARRAYSIZE(found), found, NULL);
    return length > 0 && length < ARRAYSIZE(found)
               ? LoadLibraryExW(found, NULL, LOAD_WITH_ALTERED_SEARCH_PATH)
               : NULL;
}

void *np_library_open(const char *file, char *why, size_t capacity)
{
    wchar_t wide[MAX_PATH] = L"";
    MultiByteToWideChar(CP_UTF8, 0, file, -1, wide, MAX_PATH - 1);
    DWORD mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode); /* or a bad file opens a dialog */
    HMODULE library = LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    const int cause = np_last_cause();
    library = library ? library : load_from_path(wide);
    SetThreadErrorMode(mode, NULL);
    if (!library) {
        char meaning[256];
        np_cause_describe(cause, meaning, sizeof meaning);
        (void)snprintf(why, capacity, "%s: %s", file, meaning);
    }
    return library;
}

void *np_library_find(void *library, const char *function)
{
    const FARPROC found = GetProcAddress(library, function);
    void *address;
    memcpy((void *)&address, (const void *)&found, sizeof address);
    return address;
}
