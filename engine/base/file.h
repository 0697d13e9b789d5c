/* What the file functions of <neap/files.h> share with the rest of this folder. */
#ifndef NP_BASE_FILE_H
#define NP_BASE_FILE_H

#include <neap/context.h>

#define NP_PATH_BYTES 4096

/* Reads until the buffer is full or the file ends, from `offset` or NP_ONWARD. It adds to `length`,
 * which counts what the buffer holds already, and returns 0 or the cause of a failure. */
int np_file_fill(int file, int64_t offset, char *buffer, size_t capacity, size_t *length);

/* Reads what fits into `text` and terminates it. A file that cannot be read is empty. */
size_t np_file_read_start(const char *path, char *text, size_t capacity);

/* Fails with "cannot VERB 'PATH': " and the meaning of a cause. */
neap_status np_file_error(neap_error *error, const char *verb, const char *path, int cause);

/* As np_settings_variable(), but UTF-8 on every system. The result may lie in `room`. */
const char *np_path_setting(const neap_context_options *options, const char *name,
                            char room[NP_PATH_BYTES]);

bool np_path_is_separator(char character);

/* The length of what comes before the last part: up to the last separator, or the root. */
size_t np_path_folder(const char *path);

/* Takes ".", ".." and empty parts out, by the text alone, and leaves '/' as the only separator.
 * False if the path is too long. */
bool np_path_tidy(const char *path, char tidy[NP_PATH_BYTES]);

/* Whether files come only from the host. Then nothing may so much as look at the file system. */
bool np_file_is_hosted(const neap_context *context);

typedef struct np_file_loan {
    const void *contents;
    size_t bytes;
    const neap_reader *reader;
} np_file_loan;

/* A hosted file, without a copy. Returning an empty loan does nothing. */
neap_status np_file_borrow(const neap_context *context, const char *path, np_file_loan *loan,
                           neap_error *error);
void np_file_return(void *loan);

/* Fails in a sandbox. */
neap_status np_file_may_write(const neap_context *context, const char *path, neap_error *error);

#endif
