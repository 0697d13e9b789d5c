/* Where output files go. */
#ifndef PROGRAM_FOLDERS_H
#define PROGRAM_FOLDERS_H

#include "common.h"

/* One spelling for every way to name a file, as far as its folders exist. For free(). */
char *resolve_path(const char *path);

/* Tells NAME=PATH from a path that holds '='. */
bool seems_named(const char *word);

/* Creates the folders that lead to a file. */
bool create_folders(const char *path, neap_error *error);

/* Whether a file could be put here. */
bool check_place(const char *path, neap_error *error);

#endif
