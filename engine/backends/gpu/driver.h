/* A GPU, as the generator sees it, and the few calls that each driver fills in. */
#ifndef NP_BACKENDS_GPU_DRIVER_H
#define NP_BACKENDS_GPU_DRIVER_H

#include "base/device.h"
#include "base/heap.h"

typedef enum np_gpu_dialect { NP_GPU_OPENCL, NP_GPU_CUDA } np_gpu_dialect;

#define NP_GPU_MOST_ARGUMENTS 256

/* It is the `user` of its np_device, and the start of its driver's own struct. */
typedef struct np_gpu {
    np_gpu_dialect dialect;
    bool has_f64;
    int most_threads; /* in a group */
    int compute_units;
    size_t local_bytes;    /* of a group */
    size_t argument_bytes; /* of a kernel; a buffer counts as 16, and a number as 8 */

    /* The rest is not for the generator. */
    int64_t most_groups; /* in one launch */
    const struct np_gpu_calls *calls;
    np_heap *heap;
    np_device *device;
    pthread_mutex_t lock;            /* of `programs` */
    struct np_gpu_program *programs; /* the one last used comes first */
} np_gpu;

static inline np_gpu *np_gpu_of(const np_device *device)
{
    return device->user;
}

typedef struct np_gpu_value {
    void *buffer; /* its handle */
    size_t bytes; /* of a number; 0 for a buffer */
    union {
        int32_t narrow;
        int64_t wide; /* also a buffer's offset */
    } number;
} np_gpu_value;

typedef struct np_gpu_call {
    void *kernel;
    int threads;
    int64_t groups;
    int value_count;
    const np_gpu_value *values;
} np_gpu_call;

/* The device is open, and several threads may call at once. */
typedef struct np_gpu_calls {
    /* The error holds the compiler's log. A program that is set needs `free` even then. */
    neap_status (*build)(np_gpu *gpu, const char *source, void **program, neap_error *error);

    /* Also gives the most threads that a group of this kernel can have. */
    neap_status (*find)(np_gpu *gpu, void *program, const char *name, void **kernel,
                        int *most_threads, neap_error *error);

    neap_status (*launch)(np_gpu *gpu, const np_gpu_call *call, neap_error *error);

    /* With all the kernels that were found in it, which may still be in the queue. */
    void (*free)(np_gpu *gpu, void *program, void *const *kernels, size_t count);
} np_gpu_calls;

/* What a driver has found. Its GPU is `size` bytes long. */
typedef struct np_gpu_finding {
    const np_gpu *gpu;
    size_t size;
    neap_device about; /* the name is the driver's, without an index */
    size_t most_allocation;
    bool shares_memory; /* with the CPU, so that staging would gain nothing */
    const np_device_calls *calls, *pinned_calls;
} np_gpu_finding;

/* Adds a copy of the GPU as a device, and its pinned memory as another, unless a discovery that ran
 * out of memory has done so. */
neap_status np_gpu_add(neap_context *context, const np_gpu_finding *found, neap_error *error);

/* For the device's `close`, while it can still free programs. Then neap_free() frees the GPU. */
void np_gpu_close(np_gpu *gpu);

/* Reads "cuda:0: cannot DEED: WHY (CODE)", or "out of memory on cuda:0: ..." for that status. */
neap_status np_gpu_fail(const np_gpu *gpu, neap_status status, const char *deed, const char *why,
                        int code, neap_error *error);

/* The log need not be terminated, and may be empty. */
neap_status np_gpu_fail_build(const np_gpu *gpu, const char *log, size_t bytes, neap_error *error);

/* For the lists in which a driver declares what it uses of its library. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define NP_GPU_DECLARE_TYPE(name, type) typedef type name;
#define NP_GPU_DECLARE_CONSTANT(name, value) name = (value),
#define NP_GPU_DECLARE_FUNCTION(result, name, ...) result (*name)(__VA_ARGS__);
#define NP_GPU_FUNCTION_NAME(result, name, ...) #name "\0"
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
