/* Which streams of a map may share memory: see np_use. */
#ifndef NP_RUNTIME_TAG_H
#define NP_RUNTIME_TAG_H

#include "runtime/stage.h"

/* Streams share a tag with the first written one that walks the same bytes. */
static inline int np_nest_tag(const np_loop_nest *nest, int stream)
{
    for (int i = 0; i < nest->program.stream_count; i++) {
        if (nest->program.streams[i].role == NP_STREAM_WRITE &&
            np_nest_walks_alike(nest, i, stream)) {
            return i + 1;
        }
    }
    return 0;
}

#endif
