/* What the file functions of <neap/files.h> share with the rest of this folder. */
#ifndef NP_BASE_FILE_H
#define NP_BASE_FILE_H

#include <neap/core.h>

#define NP_PATH_BYTES 4096

/* Reads what fits into `text` and terminates it. A file that cannot be read is empty. */
size_t np_file_read_start(const char *path, char *text, size_t capacity);

/* Fails with "cannot VERB 'PATH': " and the meaning of an errno value. */
neap_status np_file_error(neap_error *error, const char *verb, const char *path, int cause);

#endif
