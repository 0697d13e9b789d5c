#include "folders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? new_text("%.*s", (int)(slash - path) + (slash == path), path) : new_text(".");
}

char *resolve_path(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved) {
        return resolved;
    }
    char *folder = folder_of(path);
    char *parent = strcmp(folder, path) == 0 ? new_text("%s", path) : resolve_path(folder);
    const char *slash = strrchr(path, '/');
    resolved = new_text("%s/%s", parent, slash ? slash + 1 : path);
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
    while (length > 0 && word[length] != '/') {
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
        succeeded = mkdir(folder, 0777) == 0 || errno == EEXIST ||
                    fail(error, folder, "cannot create this folder: %s", strerror(errno));
    }
    free(folder);
    return succeeded;
}

bool check_place(const char *path, neap_error *error)
{
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode)) {
        return fail(error, path, "cannot write a file here, since this is a folder");
    }
    if (path_exists(path) && access(path, W_OK) != 0) {
        return fail(error, path, "cannot replace the file: %s", strerror(errno));
    }
    char *folder = folder_of(path);
    char *inside = new_text("%s/", folder);
    bool usable =
        access(inside, W_OK | X_OK) == 0 ||
        fail(error, path, "cannot write into the folder '%s': %s", folder, strerror(errno));
    free(inside);
    free(folder);
    return usable;
}
