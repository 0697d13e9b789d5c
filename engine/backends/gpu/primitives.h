/* The primitives that run on a GPU as stages of their own. */
#ifndef NP_BACKENDS_GPU_PRIMITIVES_H
#define NP_BACKENDS_GPU_PRIMITIVES_H

#include "backends/gpu/gpu.h"
#include "backends/gpu/tile_primitives.h"

/* X(kind, name) */
#define NP_GPU_PRIMITIVES(X) \
    X(MAP, map)              \
    X(REDUCE, reduce)        \
    X(STENCIL, stencil)      \
    X(SCAN, scan)            \
    X(SCATTER, scatter)      \
    X(TOP_K, top_k)          \
    NP_GPU_TILE_PRIMITIVES(X)

#define NP_DECLARE(kind, name) extern const np_gpu_primitive np_gpu_##name;
NP_GPU_PRIMITIVES(NP_DECLARE)
#undef NP_DECLARE

#endif
