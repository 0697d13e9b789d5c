/* An OpenCL device, as the files of its driver share it. */
#ifndef NP_BACKENDS_OPENCL_DEVICE_H
#define NP_BACKENDS_OPENCL_DEVICE_H

#include "backends/gpu/driver.h"
#include "backends/opencl/declarations.h"

NP_OPENCL_TYPES(NP_GPU_DECLARE_TYPE)
enum { NP_OPENCL_CONSTANTS(NP_GPU_DECLARE_CONSTANT) };

typedef struct np_opencl {
    np_gpu gpu;
    struct {
        NP_OPENCL_FUNCTIONS(NP_GPU_DECLARE_FUNCTION)
    } api;
    cl_platform_id platform;
    cl_device_id id;
    bool divides_exactly; /* it can round f32 division and square roots correctly */

    /* While it is open. */
    cl_context context;
    cl_command_queue queue;
    pthread_mutex_t lock;     /* for a kernel's arguments, and for the marker */
    cl_event marker;          /* in the queue, to ask after without waiting; or NULL */
    atomic_bool has_unmarked; /* work has been queued since */
} np_opencl;

extern const np_device_calls np_opencl_device_calls, np_opencl_pinned_calls;
extern const np_gpu_calls np_opencl_kernel_calls;

/* NEAP_OK for CL_SUCCESS. */
neap_status np_opencl_check(const np_opencl *cl, cl_int code, const char *deed, neap_error *error);

#endif
