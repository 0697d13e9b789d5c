#include "platform.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char path_separators[] = "/";

size_t root_length(const char *path)
{
    return path[0] == '/';
}

int compare_paths(const char *first, const char *second)
{
    return strcmp(first, second);
}

path_facts inspect_path(const char *path)
{
    struct stat found;
    if (stat(path, &found) != 0) {
        return (path_facts){0};
    }
    return (path_facts){.exists = true,
                        .is_folder = S_ISDIR(found.st_mode),
                        .is_regular = S_ISREG(found.st_mode),
                        .serial = (int64_t)found.st_ino,
                        .bytes = found.st_size,
                        .changed = (uint64_t)found.st_ctim.tv_sec * 1000000000 +
                                   (uint64_t)found.st_ctim.tv_nsec};
}

char *real_path(const char *path)
{
    return realpath(path, NULL);
}

const char *make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 || errno == EEXIST ? NULL : strerror(errno);
}

const char *refusal_to_write(const char *path, bool as_folder)
{
    char *asked = new_text("%s%s", path, as_folder ? "/" : "");
    const char *reason = access(asked, as_folder ? W_OK | X_OK : W_OK) ? strerror(errno) : NULL;
    free(asked);
    return reason;
}

const char *replace_file(const char *path, const char *replacement)
{
    struct stat old;
    if (stat(path, &old) == 0) {
        chmod(replacement, old.st_mode);
    }
    return rename(replacement, path) == 0 ? NULL : strerror(errno);
}

void remove_path(const char *path)
{
    (void)remove(path);
}

bool make_temporary_folder(char **path)
{
    const char *parent = getenv("TMPDIR");
    *path = new_text("%s/neap-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(*path);
}

char **match_files(const char *pattern, size_t plain, size_t *count)
{
    char *escaped = allocate_zeros(2 * strlen(pattern) + 1, 1);
    for (size_t from = 0, to = 0; pattern[from]; escaped[to++] = pattern[from++]) {
        if (from < plain && strchr("*?[\\", pattern[from])) {
            escaped[to++] = '\\';
        }
    }
    glob_t found = {0};
    size_t total = glob(escaped, GLOB_MARK, NULL, &found) == 0 ? found.gl_pathc : 0;
    char **files = allocate_zeros(total, sizeof *files);
    *count = 0;
    for (size_t i = 0; i < total; i++) {
        const char *path = found.gl_pathv[i];
        if (path[strlen(path) - 1] != '/') {
            files[(*count)++] = new_text("%s", path);
        }
    }
    globfree(&found);
    free(escaped);
    return files;
}
