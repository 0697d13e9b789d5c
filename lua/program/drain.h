/* The outputs of --block. Sound files are written as the blocks come, and the rest is joined in
 * memory. */
#ifndef PROGRAM_DRAIN_H
#define PROGRAM_DRAIN_H

#include "batch.h"

typedef struct drain {
    session *session;
    struct joined *joined; /* one per output */
} drain;

/* The part of a block of `frames` that belongs in the result. */
typedef struct excerpt {
    int64_t first, end, frames;
} excerpt;

/* Once the session holds the first block's outputs. Call drain_close() even if this fails. */
bool drain_open(drain *out, session *self, const batch *files, size_t index, neap_error *error);
void drain_close(drain *out);

/* Takes the outputs that the session holds. */
bool drain_take(drain *out, excerpt part, neap_error *error);

/* Gives the session the joined outputs. Any other stays as the last block left it. */
bool drain_finish(drain *out, neap_error *error);

#endif
