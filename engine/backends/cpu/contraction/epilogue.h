/* The map that follows a product, a convolution or a pool, run on each tile while that is in the
 * first cache. */
#ifndef NP_BACKENDS_CPU_CONTRACTION_EPILOGUE_H
#define NP_BACKENDS_CPU_CONTRACTION_EPILOGUE_H

#include "runtime/backend.h"

/* A tile of this size is still in the first cache when the map comes to it. */
#define NP_TILE_BYTES (20 * 1024)

typedef struct np_epilogue np_epilogue;

/* Evenly spaced pieces of the result's rows. `offset` and `row_step` count the result's elements,
 * wherever the tile lies. */
typedef struct np_tile {
    int64_t offset, row_step, rows, columns;
    char *address;
    int64_t pitch; /* in bytes */
} np_tile;

bool np_takes_epilogue(const np_stage *stage);

/* NULL for a stage without one. It declares the map's buffers for the next step, and adds its cost
 * to `step`. It must be the first to reserve scratch. */
const np_epilogue *np_epilogue_create(np_sink *sink, const np_stage *stage, np_step *step);

void np_epilogue_run(const np_epilogue *e, const np_task *task, np_tile tile);

#endif
