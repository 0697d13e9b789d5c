/* Devices, and tensors on them. Every function here may be called from any thread. */
#ifndef NEAP_DEVICE_H
#define NEAP_DEVICE_H

#include <neap/tensor.h>

typedef enum neap_device_kind {
    NEAP_DEVICE_CPU = 0,
    NEAP_DEVICE_GPU = 1,
    NEAP_DEVICE_FPGA = 2,
    NEAP_DEVICE_NPU = 3
} neap_device_kind;

typedef enum neap_device_memory {
    NEAP_DEFAULT_MEMORY = 0,
    NEAP_PINNED_MEMORY = 1 /* the CPU's, but locked in place so that a device copies it quickly */
} neap_device_memory;

/* It lasts as long as its context. */
typedef struct neap_device {
    const char *name; /* "cpu", "opencl:0", "cuda-pinned:0" */
    const char *description;
    neap_device_kind kind;
    neap_device_memory memory;
    int index;    /* among those of its back end */
    int priority; /* of a pipeline's devices, the highest chooses its nodes first; 0 for the CPU */
    size_t memory_bytes;
} neap_device;

/* A place in a device's memory. For the CPU and pinned memory, the handle is an address. */
typedef struct neap_buffer {
    const neap_device *device;
    void *handle;
    size_t offset;
} neap_buffer;

typedef struct neap_device_usage {
    size_t size;          /* set by the caller */
    size_t used_bytes;    /* by tensors and pipelines */
    size_t pooled_bytes;  /* free, and kept for reuse */
    uint64_t allocations; /* that the pool could not serve */
    uint64_t builds;      /* times that the device's compiler has run */
} neap_device_usage;

/* The CPU is first, and NULL follows the last. It loads the drivers that are installed. */
NEAP_API const neap_device *neap_device_at(neap_context *context, size_t index);

/* Why a driver offers no device, as in "cuda: libcuda.so.1 was not found". NULL after the last. */
NEAP_API const char *neap_device_absence(neap_context *context, size_t index);

/* By its name, in which ":0" may be left out; or by a kind, such as "gpu", for the one of that kind
 * with the highest priority. It loads only the drivers that it must. */
NEAP_API neap_status neap_device_find(neap_context *context, const char *name,
                                      const neap_device **device, neap_error *error);

NEAP_API void neap_device_measure(const neap_device *device, neap_device_usage *usage);

/* "gpu" for NEAP_DEVICE_GPU, and so on. */
NEAP_API const char *neap_device_kind_name(neap_device_kind kind);

/* A tensor on a device stays there between runs, and works wherever another does. The CPU sees it
 * through a copy of its own, which is brought up to date only when it is read or written. */

/* A contiguous tensor of zeros. */
NEAP_API neap_status neap_tensor_create_on(neap_context *context, const char *device,
                                           const neap_spec *spec, neap_tensor **tensor,
                                           neap_error *error);

/* A copy on that device, or another reference to the tensor if it is there already. */
NEAP_API neap_status neap_tensor_to(neap_context *context, neap_tensor *tensor, const char *device,
                                    neap_tensor **result, neap_error *error);

/* Brings the CPU's copy up to date. Functions that read elements do so themselves, but those that
 * return no status can only log a failure of the device. */
NEAP_API neap_status neap_tensor_fetch(const neap_tensor *tensor, neap_error *error);

#endif
