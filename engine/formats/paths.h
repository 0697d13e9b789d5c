#ifndef NP_FORMATS_PATHS_H
#define NP_FORMATS_PATHS_H

#include "base/file.h"
#include "base/text.h"
#include <string.h>

/* `extensions` are separated by '|', have no dots, and match in any letter case. */
static inline bool np_path_has_extension(const char *path, const char *extensions)
{
    const char *dot = strrchr(path, '.');
    return dot && np_word_index(extensions, dot + 1) >= 0;
}

/* The part after the last separator. */
static inline const char *np_path_name(const char *path)
{
    return path + np_path_folder(path);
}

#endif
