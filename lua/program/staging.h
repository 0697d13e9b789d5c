/* A run's outputs wait under other names until all of them are complete. */
#ifndef PROGRAM_STAGING_H
#define PROGRAM_STAGING_H

#include "batch.h"

/* Or to a device. Either is written straight, and may keep the writer waiting for good. */
bool writes_to_pipe(const session *self, const batch *files, size_t index);

/* Where an -o waits to be renamed to `path`, or NULL if it need not. Free it. */
char *staged_path(const session *self, const binding *given, const char *path);

/* Makes an error speak of the user's paths, and returns false. */
bool name_real_paths(const session *self, const batch *files, size_t index, neap_error *error);

#endif
