/* The only files that the script can read. The folder remembers them, to tell when one changes. */
#ifndef FILES_H
#define FILES_H

#include <neap/neap.h>

enum { MOST_FILES = 32, PATH_BYTES = 1024 };

typedef struct watched_file {
    char path[PATH_BYTES];
    int64_t stamp[4];
} watched_file;

typedef struct folder {
    const char *path;
    watched_file files[MOST_FILES];
    int count;
} folder;

neap_reader folder_reader(folder *scripts);

/* Whether a file that was asked for has changed since the last call. */
bool folder_has_changed(folder *scripts);

#endif
