/* Paths as text. */
#include "base/platform.h"

#include <string.h>

bool np_path_is_separator(char character)
{
    return character && strchr(np_platform.separators, character);
}

size_t np_path_folder(const char *path)
{
    const size_t root = np_path_root(path);
    size_t length = strlen(path);
    while (length > root && !np_path_is_separator(path[length - 1])) {
        length--;
    }
    return length;
}

const char *np_path_setting(const neap_context_options *options, const char *name,
                            char room[NP_PATH_BYTES])
{
    const char *value = options->ignore_environment ? NULL : np_path_variable(name, room);
    return value && value[0] ? value : NULL;
}

static bool is_dots(const char *part, size_t length, size_t dots)
{
    return length == dots && strncmp(part, "..", dots) == 0;
}

bool np_path_tidy(const char *path, char tidy[NP_PATH_BYTES])
{
    if (strlen(path) >= NP_PATH_BYTES - 1) {
        return false;
    }
    const size_t root = np_path_root(path);
    size_t length = 0;
    size_t depth = 0; /* parts that ".." can take back */
    for (; length < root; length++) {
        tidy[length] = (char)(np_path_is_separator(path[length]) ? '/' : path[length]);
    }
    for (const char *part = path + root; *(part += strspn(part, np_platform.separators));) {
        size_t count = strcspn(part, np_platform.separators);
        bool up = is_dots(part, count, 2);
        if (up && depth > 0) {
            for (length--, depth--; length > root && tidy[length - 1] != '/';) {
                length--;
            }
        } else if (!is_dots(part, count, 1) && !(up && root > 0)) {
            memcpy(tidy + length, part, count);
            length += count;
            tidy[length++] = '/';
            depth += !up;
        }
        part += count;
    }
    tidy[length > root ? length - 1 : length] = '\0';
    return true;
}
