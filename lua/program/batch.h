/* The files that a pattern after -i stands for, and the paths that follow from them. */
#ifndef PROGRAM_BATCH_H
#define PROGRAM_BATCH_H

#include "session.h"

typedef struct batch {
    const binding *lead; /* the input that gives {stem}; NULL where the run is not a batch */
    char **files;        /* sorted */
    size_t count;
} batch;

/* A run is a batch if an input is a pattern, or a path holds {stem}. Call batch_free() even if this
 * fails. */
bool batch_find(batch *files, const session *self, neap_error *error);
void batch_free(batch *files);

/* Whether the binding's path changes from one file of the batch to the next. */
bool batch_varies(const batch *files, const binding *given);

/* The binding's path for one file of the batch, for free(). */
char *batch_path(const batch *files, size_t index, const binding *given);

#endif
