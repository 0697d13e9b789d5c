/* The back end for GPUs, and its registry: how each primitive becomes kernels. */
#ifndef NP_BACKENDS_GPU_GPU_H
#define NP_BACKENDS_GPU_GPU_H

#include "backends/gpu/kernel.h"
#include "ir/builder.h"

extern const np_backend np_gpu_backend;

/* All but `compile` may be NULL. */
typedef struct np_gpu_primitive {
    /* Adds one or more steps that write every element of the stage's result. */
    void (*compile)(np_sink *sink, const np_stage *stage);

    /* As in np_backend. A value that needs f64 on a device without it is refused before. */
    const char *(*refusal)(const np_device *device, np_builder *b, const np_value *value);
    bool (*takes_strides)(const np_value *primitive, int operand, const np_access *access);
    bool (*takes_epilogue)(const np_stage *stage);
} np_gpu_primitive;

/* For `takes_epilogue`. */
bool np_gpu_always(const np_stage *stage);

#endif
