/* What each operating system supplies to the program, in posix/ or windows/. Text is UTF-8. */
#ifndef PROGRAM_PLATFORM_H
#define PROGRAM_PLATFORM_H

#include "common.h"

/* Readies the standard streams. */
void prepare_process(void);

/* Between these two, which nest, an interrupt is only noted. The outermost end_deferral() then ends
 * the program. One that `may_stall` defers nothing. */
void defer_interrupts(bool may_stall);
bool is_interrupted(void);
void end_deferral(void);

extern const char path_separators[];

/* The length of "/" or "C:\", or 0. */
size_t root_length(const char *path);

/* As strcmp(), but in any letter case where the system's names are. */
int compare_paths(const char *first, const char *second);

/* All zeros for what is not there. */
typedef struct path_facts {
    bool exists, is_folder, is_regular;
    int64_t serial, bytes;
    uint64_t changed; /* a time that, unlike that of the contents, cannot be set back */
} path_facts;

path_facts inspect_path(const char *path);

/* Where a path leads, past all links and with '/' between its parts. For free(); NULL if there is
 * no such file. */
char *real_path(const char *path);

/* These three give NULL, or the reason for a failure, which lasts until the next call. */
const char *make_folder(const char *path);
const char *refusal_to_write(const char *path, bool as_folder);
const char *replace_file(const char *path, const char *replacement);

/* A file, or an empty folder. */
void remove_path(const char *path);

/* Gives its path, for free(), even if it cannot be made. */
bool make_temporary_folder(char **path);

/* The files whose paths match *, ? and [a-z], in order. The first `plain` bytes stand for
 * themselves. The list and each path are for free(). */
char **match_files(const char *pattern, size_t plain, size_t *count);

/* Collects what `write` prints, for free(). NULL if there is no room. */
char *capture(void (*write)(const void *subject, FILE *out), const void *subject, size_t *bytes);

#endif
