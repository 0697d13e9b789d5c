/* The GPU's primitives that slide a window or multiply: X(kind, name). */
#ifndef NP_BACKENDS_GPU_TILE_PRIMITIVES_H
#define NP_BACKENDS_GPU_TILE_PRIMITIVES_H

#define NP_GPU_TILE_PRIMITIVES(X)     \
    X(MATMUL, matmul)                 \
    X(CONV, conv)                     \
    X(INTEGER_MATMUL, integer_matmul) \
    X(INTEGER_CONV, integer_conv)     \
    X(POOL, pool)                     \
    X(RESAMPLE, resample)             \
    X(RECURRENT, recurrent)

#endif
