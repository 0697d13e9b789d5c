/* Memory, text, time and failures, for the whole program. */
#ifndef PROGRAM_COMMON_H
#define PROGRAM_COMMON_H

#include <neap/neap.h>
#include <stdio.h>

enum { EXIT_USAGE = 2, PATTERN_TEXT = 1024 };

/* These two give memory for free(), and end the program if there is none. */
void *allocate_zeros(size_t count, size_t size);
char *new_text(const char *format, ...) NEAP_PRINTF(1, 2);

/* Returns the end of the copy. */
char *copy_text(char *to, const char *text);

/* The length of a character in UTF-8, or 0 if it is not well formed. */
int character_bytes(const char *character);

/* Matches in any letter case. */
bool has_extension(const char *path, const char *extension);
bool path_exists(const char *path);

/* The last part of a path. */
const char *file_name(const char *path);

/* Reads all of `text` as one number. */
bool parse_number(const char *text, double *number);

double clock_seconds(void);

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

void sort_numbers(double *numbers, size_t count);

/* Fills `error`, and returns false. `file` may be NULL. */
bool fail(neap_error *error, const char *file, const char *format, ...) NEAP_PRINTF(3, 4);

/* Whoever closes the file looks for errors. */
void put(FILE *file, const char *format, ...) NEAP_PRINTF(2, 3);

/* Both print to standard error. */
void say(const char *format, ...) NEAP_PRINTF(1, 2);
void say_error(const neap_error *error);

#endif
