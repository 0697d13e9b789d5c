#ifndef NP_BASE_POSIX_FILES_H
#define NP_BASE_POSIX_FILES_H

#include "base/platform.h"

/* As open(), but it goes on after an interrupt, and no child process inherits the file. */
int np_posix_open(const char *path, int flags, unsigned mode);

#endif
