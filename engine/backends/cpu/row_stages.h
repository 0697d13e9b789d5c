/* Stencils and reductions as parts of a band or row step, which decides where their rows live. */
#ifndef NP_BACKENDS_CPU_ROW_STAGES_H
#define NP_BACKENDS_CPU_ROW_STAGES_H

#include "runtime/backend.h"

/* Adds the one step of a row or band group. */
void np_compile_rows(np_sink *sink, const np_group *group);

/* The rows of a buffer: all of them, or a ring that holds row y at y & mask. */
typedef struct np_rows {
    char *base;
    int64_t pitch; /* bytes */
    int64_t mask;  /* -1 for all rows */
} np_rows;

static inline char *np_row(const np_rows *rows, int64_t y)
{
    return rows->base + (y & rows->mask) * rows->pitch;
}

/* A stencil prefers to make this many rows at a time, and never gets more. */
#define NP_STENCIL_ROWS 4

typedef struct np_stencil_code {
    const struct np_stencil_state *state;
    size_t scratch_bytes;
    double cycles_per_row;
} np_stencil_code;

np_stencil_code np_stencil_compile(np_sink *sink, const np_stage *stage);

/* Makes the strip from element `x` of `count` rows from row `y`, and returns where the next strip
 * begins, or 0 after the last. It reads the rows of the window, with those outside the image
 * replaced as the border says. `scratch` is aligned, and need not survive between calls. */
int64_t np_stencil_run(const struct np_stencil_state *s, const np_rows *source, const void *weights,
                       const np_rows *result, int64_t y, int count, int64_t x, char *scratch);

typedef struct np_reduce_code {
    const struct np_reduce_state *state;
    size_t scratch_bytes;
    double cycles_per_slab;
} np_reduce_code;

np_reduce_code np_reduce_compile(np_sink *sink, const np_stage *stage);

/* Reduces `count` neighbouring slabs of [length, inner] to as many rows of [inner]. */
void np_reduce_run(const struct np_reduce_state *r, const void *source, void *result, int64_t count,
                   char *scratch);

#endif
