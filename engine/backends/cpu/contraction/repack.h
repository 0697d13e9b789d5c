/* The step that packs weights which are not constant, on every run. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_REPACK_H
#define NP_BACKENDS_CPU_CONTRACTION_REPACK_H

#include "runtime/backend.h"

typedef struct np_repacking {
    void (*pack)(const void *user, char *to, const char *from, int64_t first, int64_t end);
    const void *user; /* is copied */
    size_t user_bytes;
    int64_t items; /* that `pack` counts */
    int64_t bytes;
    double cycles;
} np_repacking;

/* Adds the step, and returns the buffer that it fills. */
np_buffer *np_repack(np_sink *sink, const np_access *operand, const np_repacking *work);

#endif
