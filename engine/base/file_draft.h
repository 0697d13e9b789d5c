/* The system's side of writing a file. The functions that return an int give errno's value, or 0.
 */
#ifndef NP_BASE_FILE_DRAFT_H
#define NP_BASE_FILE_DRAFT_H

#include "base/file.h"
#include <neap/files.h>

/* A file that takes the place of another once it is complete. */
typedef struct np_draft {
    int file;                      /* -1 once closed */
    bool is_straight;              /* to a pipe or a device, which is not replaced */
    char target[NP_PATH_BYTES];    /* after links */
    char temporary[NP_PATH_BYTES]; /* empty while the draft has no name */
} np_draft;

/* Call np_draft_end() afterwards, even if this fails. */
int np_draft_begin(np_draft *draft, const char *path);

/* Puts the file in place, or removes it if there is a `cause` of failure, which it returns. */
int np_draft_end(np_draft *draft, int cause);

/* Goes on after short and interrupted writes, and raises no signal. */
int np_write_parts(int file, const neap_bytes *parts, size_t count);

#endif
