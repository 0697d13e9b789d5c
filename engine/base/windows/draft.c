/* A draft lies beside its target, and is marked for deletion until it is complete. Nothing is then
 * left of it when the process is killed. */
#include "base/windows/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

/* FileRenameInfoEx, which MinGW 10 hides. */
#define RENAME_WITH_FLAGS ((FILE_INFO_BY_HANDLE_CLASS)22)

enum { NAME_ATTEMPTS = 100, RENAME_ATTEMPTS = 20, RENAME_PAUSE_MS = 25, SECURITY_BYTES = 4096 };

static bool mark_for_deletion(int file, bool is_marked)
{
    FILE_DISPOSITION_INFO mark = {is_marked};
    return SetFileInformationByHandle(np_handle_of(file), FileDispositionInfo, &mark, sizeof mark);
}

/* Some servers refuse to write to a marked file, or to take the mark back. */
static bool is_remote(int file)
{
    FILE_REMOTE_PROTOCOL_INFO protocol;
    return GetFileInformationByHandleEx(np_handle_of(file), FileRemoteProtocolInfo, &protocol,
                                        sizeof protocol);
}

static int create(np_draft *d, const char *path, DWORD access, DWORD how, void *security)
{
    wchar_t wide[NP_PATH_BYTES];
    const int cause = np_path_widen(path, wide);
    if (cause != 0) {
        return cause;
    }
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, security};
    d->file = np_file_of(CreateFileW(wide, access, NP_SHARE_ALL, &attributes, how, 0, NULL));
    return d->file == -1 ? np_last_cause() : 0;
}

static int create_beside(np_draft *d, void *security)
{
    int cause = -ERROR_FILE_EXISTS;
    for (int attempt = 0; attempt < NAME_ATTEMPTS && cause == -ERROR_FILE_EXISTS; attempt++) {
        const int length = snprintf(d->temporary, NP_PATH_BYTES, "%.*s.neap-%lu-%" PRId64 ".tmp",
                                    (int)np_path_folder(d->target), d->target, GetCurrentThreadId(),
                                    np_clock() + attempt);
        cause = length < NP_PATH_BYTES
                    ? create(d, d->temporary, GENERIC_WRITE | DELETE, CREATE_NEW, security)
                    : ENAMETOOLONG;
    }
    if (cause == 0 && !is_remote(d->file)) {
        mark_for_deletion(d->file, true);
    }
    return cause;
}

/* The new file gets the permissions of the old. */
static int begin_replacing(np_draft *d, const wchar_t *old, DWORD attributes)
{
    if (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)) {
        return attributes & FILE_ATTRIBUTE_DIRECTORY ? EISDIR : EACCES;
    }
    _Alignas(SECURITY_DESCRIPTOR) char security[SECURITY_BYTES];
    DWORD needed;
    const bool is_known =
        GetFileSecurityW(old, DACL_SECURITY_INFORMATION, security, sizeof security, &needed);
    return create_beside(d, is_known ? security : NULL);
}

int np_draft_begin(np_draft *draft, const char *path)
{
    *draft = (np_draft){.file = -1};
    wchar_t wide[NP_PATH_BYTES];
    const int cause = np_path_widen(path, wide);
    if (cause != 0) {
        return cause;
    }
    draft->is_straight = np_names_device(wide);
    if (draft->is_straight) {
        return create(draft, path, GENERIC_WRITE, OPEN_EXISTING, NULL);
    }
    if (np_path_resolve(path, draft->target) != 0 &&
        !np_narrow(wide, draft->target, NP_PATH_BYTES)) {
        return ENAMETOOLONG;
    }
    const DWORD attributes = GetFileAttributesW(wide);
    return attributes == INVALID_FILE_ATTRIBUTES ? create_beside(draft, NULL)
                                                 : begin_replacing(draft, wide, attributes);
}

typedef union renaming {
    FILE_RENAME_INFO info;
    char room[sizeof(FILE_RENAME_INFO) + NP_PATH_BYTES * sizeof(wchar_t)];
} renaming;

/* Only the first way replaces a file that is being read, and only NTFS knows it. */
static int rename_once(HANDLE handle, renaming *to)
{
    to->info.Flags = FILE_RENAME_FLAG_REPLACE_IF_EXISTS | FILE_RENAME_FLAG_POSIX_SEMANTICS;
    if (SetFileInformationByHandle(handle, RENAME_WITH_FLAGS, to, sizeof *to)) {
        return 0;
    }
    to->info.Flags = 0;
    to->info.ReplaceIfExists = TRUE;
    return SetFileInformationByHandle(handle, FileRenameInfo, to, sizeof *to) ? 0 : np_last_cause();
}

/* Virus scanners and indexers hold a new file for a moment. */
static int put_in_place(const np_draft *d)
{
    renaming to = {.room = {0}};
    wchar_t *name = (wchar_t *)(to.room + offsetof(FILE_RENAME_INFO, FileName));
    int cause = np_path_widen(d->target, name);
    if (cause != 0) {
        return cause;
    }
    to.info.FileNameLength = (DWORD)(wcslen(name) * sizeof *name);
    for (int attempt = 1;; attempt++) {
        const bool is_kept = mark_for_deletion(d->file, false) || is_remote(d->file);
        cause = is_kept ? rename_once(np_handle_of(d->file), &to) : np_last_cause();
        const bool is_held = cause == -ERROR_ACCESS_DENIED || cause == -ERROR_SHARING_VIOLATION;
        if (!is_held || attempt == RENAME_ATTEMPTS) {
            return is_held ? -ERROR_SHARING_VIOLATION : cause;
        }
        Sleep(RENAME_PAUSE_MS);
    }
}

int np_draft_end(np_draft *draft, int cause)
{
    if (draft->file == -1) {
        return cause ? cause : EBADF;
    }
    if (!draft->is_straight) {
        cause = cause ? cause : put_in_place(draft);
        if (cause != 0) {
            mark_for_deletion(draft->file, true);
        }
    }
    np_file_close(draft->file);
    draft->file = -1;
    return cause;
}
