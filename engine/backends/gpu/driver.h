/* A GPU, as the generator sees it, and the few calls that each driver fills in. */
#ifndef NP_BACKENDS_GPU_DRIVER_H
#define NP_BACKENDS_GPU_DRIVER_H

#include "base/device.h"

typedef enum np_gpu_dialect { NP_GPU_OPENCL, NP_GPU_CUDA } np_gpu_dialect;

#define NP_GPU_MOST_ARGUMENTS 256

/* It is the `user` of its np_device, and the start of its driver's own struct. */
typedef struct np_gpu {
    np_gpu_dialect dialect;
    bool has_f64;
    bool divides_exactly; /* f32 division and square root are correctly rounded */
    bool has_denormals;   /* in f32 */
    bool is_cpu;          /* as with PoCL: the threads of a group take turns on one core */
    int most_threads;     /* in a group, and along its x or y; a power of two */
    int compute_units;
    size_t local_bytes;    /* of a group */
    size_t argument_bytes; /* of a kernel; a buffer counts as 16, and a number as 8 */

    /* The rest is not for the generator. */
    int64_t most_groups[3]; /* in one launch */
    const struct np_gpu_calls *calls;
    struct np_gpu_cache *cache;
} np_gpu;

static inline np_gpu *np_gpu_of(const np_device *device)
{
    return device->user;
}

typedef struct np_gpu_value {
    void *buffer; /* its handle, or NULL for a number */
    size_t bytes; /* of the number */
    union {
        int32_t narrow;
        int64_t wide; /* also a buffer's offset */
    } number;
} np_gpu_value;

typedef struct np_gpu_call {
    void *kernel;
    int threads[3];
    int64_t groups[3];
    int value_count;
    np_gpu_value *values; /* the driver may write over them */
} np_gpu_call;

/* The device is open, and several threads may call at once. */
typedef struct np_gpu_calls {
    /* The error holds the compiler's log. */
    neap_status (*build)(np_gpu *gpu, const char *source, void **program, neap_error *error);

    /* Also gives the most threads that a group of this kernel can have. */
    neap_status (*find)(np_gpu *gpu, void *program, const char *name, void **kernel,
                        int *most_threads, neap_error *error);

    neap_status (*launch)(np_gpu *gpu, const np_gpu_call *call, neap_error *error);

    /* With all the kernels that were found in it, which may still be in the queue. */
    void (*free)(np_gpu *gpu, void *program, void *const *kernels, size_t count);
} np_gpu_calls;

#endif
