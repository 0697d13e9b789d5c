#include "folders.h"

#include "platform.h"

#include <stdlib.h>
#include <string.h>

static char *folder_of(const char *path)
{
    size_t length = (size_t)(file_name(path) - path);
    return length ? new_text("%.*s", (int)length - (length > root_length(path)), path)
                  : new_text(".");
}

char *resolve_path(const char *path)
{
    char *resolved = real_path(path);
    if (resolved) {
        return resolved;
    }
    char *folder = folder_of(path);
    char *parent = strcmp(folder, path) == 0 ? new_text("%s", path) : resolve_path(folder);
    resolved = new_text("%s/%s", parent, file_name(path));
    free(parent);
    free(folder);
    return resolved;
}

bool seems_named(const char *word)
{
    size_t length = strcspn(word, "=");
    if (!word[length] || path_exists(word)) {
        return false;
    }
    while (length > 0 && !strchr(path_separators, word[length])) {
        length--;
    }
    char *folder = new_text("%.*s", (int)length, word);
    bool named = !path_exists(folder);
    free(folder);
    return named;
}

bool create_folders(const char *path, neap_error *error)
{
    char *folder = folder_of(path);
    bool succeeded = path_exists(folder) || strcmp(folder, path) == 0;
    if (!succeeded && create_folders(folder, error)) {
        const char *reason = make_folder(folder);
        succeeded = !reason || fail(error, folder, "cannot create this folder: %s", reason);
    }
    free(folder);
    return succeeded;
}

bool check_place(const char *path, neap_error *error)
{
    path_facts facts = inspect_path(path);
    if (facts.is_folder) {
        return fail(error, path, "cannot write a file here, since this is a folder");
    }
    const char *reason = facts.exists ? refusal_to_write(path, false) : NULL;
    if (reason) {
        return fail(error, path, "cannot replace the file: %s", reason);
    }
    char *folder = folder_of(path);
    reason = refusal_to_write(folder, true);
    bool usable =
        !reason || fail(error, path, "cannot write into the folder '%s': %s", folder, reason);
    free(folder);
    return usable;
}
