/* The generated functions of one plan, from np_jit_add() until np_jit_finish(). */
#ifndef NP_JIT_JIT_H
#define NP_JIT_JIT_H

#include "backends/cpu/map_code.h"

typedef struct np_jit_pending {
    np_map_code *code;
    const void *state;
    const uint8_t *bytes;
    size_t size, entry;
    const np_origin *origin; /* may be NULL */
} np_jit_pending;

/* The sink's backend_state. */
typedef NP_LIST(np_jit_pending) np_jit_batch;

/* np_jit_add() for AVX2's 8 lanes or AVX-512's 16, whatever the context has. */
void np_jit_add_lanes(np_sink *sink, const np_program *program, np_map_hints hints, int lanes,
                      np_map_code *code);

/* Writes a function's bytes into `folder`, and names them for perf. It does what it can, since a
 * plan should not fail for the sake of looking at it. */
void np_jit_dump(np_region *work, const char *folder, const np_jit_pending *function,
                 const void *address);

#endif
