/* The inputs of --block, one block after another. */
#ifndef PROGRAM_FEED_H
#define PROGRAM_FEED_H

#include "batch.h"

typedef struct feed {
    session *session;
    struct source *sources; /* this and the next have one per input */
    neap_tensor **blocks;   /* what to run on */
    int64_t read;           /* frames so far */
    int64_t filled;         /* those of them in the latest block */
} feed;

/* The session holds the inputs that are not streamed. Call feed_close() even if this fails. */
bool feed_open(feed *in, session *self, const batch *files, size_t index, neap_error *error);
void feed_close(feed *in);

/* Reads the next block, which is short or empty at the end. */
bool feed_read(feed *in, neap_error *error);

/* Makes `blocks` show it, with zeros after it up to `frames`. */
bool feed_show(feed *in, int64_t frames, neap_error *error);

#endif
