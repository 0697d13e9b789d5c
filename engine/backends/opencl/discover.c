#include "backends/opencl/opencl.h"

#include "backends/opencl/device.h"
#include "base/checked.h"
#include "base/float_mode.h"
#include "base/library.h"
#include "base/platform.h"
#include <string.h>

enum { PRIORITY = 10, MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

/* Drivers for GPUs often allow a kernel only 256 threads, whatever they say of the device. */
enum { MOST_THREADS = 256 };

/* Of any width, as the CPU is little-endian; or 0. */
static uint64_t number(const np_opencl *cl, cl_uint what)
{
    uint64_t value = 0;
    (void)cl->api.clGetDeviceInfo(cl->id, what, sizeof value, &value, NULL);
    return value;
}

static bool is_usable(const np_opencl *cl)
{
    char version[256] = "";
    (void)cl->api.clGetDeviceInfo(cl->id, CL_DEVICE_OPENCL_C_VERSION, sizeof version - 1, version,
                                  NULL);
    return strcmp(version, "OpenCL C 1.2") >= 0 && number(cl, CL_DEVICE_AVAILABLE) &&
           number(cl, CL_DEVICE_COMPILER_AVAILABLE) && number(cl, CL_DEVICE_ENDIAN_LITTLE);
}

static int most_threads(const np_opencl *cl)
{
    size_t sizes[16] = {0};
    (void)cl->api.clGetDeviceInfo(cl->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sizes, sizes, NULL);
    const uint64_t in_all = number(cl, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    size_t most = MOST_THREADS;
    while (most > 1 && (most > in_all || most > sizes[0])) {
        most /= 2;
    }
    return (int)most;
}

static neap_status add_device(neap_context *context, np_opencl *cl, int index, neap_error *error)
{
    cl->divides_exactly =
        number(cl, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    /* OpenCL tells of no limit to a grid, but some drivers count its threads in 32 bits. */
    cl->gpu =
        (np_gpu){NP_GPU_OPENCL,
                 .has_f64 = number(cl, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
                 .most_threads = most_threads(cl),
                 .compute_units = (int)np_most((int)number(cl, CL_DEVICE_MAX_COMPUTE_UNITS), 1),
                 .local_bytes = number(cl, CL_DEVICE_LOCAL_MEM_SIZE),
                 .argument_bytes = number(cl, CL_DEVICE_MAX_PARAMETER_SIZE),
                 .most_groups = INT32_MAX / MOST_THREADS,
                 .calls = &np_opencl_kernel_calls};
    char name[256] = "";
    (void)cl->api.clGetDeviceInfo(cl->id, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    const np_gpu_finding found = {&cl->gpu,
                                  sizeof *cl,
                                  {"opencl", name, .index = index, .priority = PRIORITY,
                                   .memory_bytes = number(cl, CL_DEVICE_GLOBAL_MEM_SIZE)},
                                  number(cl, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                                  number(cl, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
                                  &np_opencl_device_calls,
                                  &np_opencl_pinned_calls};
    return np_gpu_add(context, &found, error);
}

typedef struct tally {
    int seen, added;
} tally;

/* Those of the current platform that are GPUs, or that are not. */
static neap_status add_devices(neap_context *context, np_opencl *cl, bool gpus, tally *devices,
                               neap_error *error)
{
    const cl_ulong types = CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR;
    cl_device_id ids[MOST_DEVICES];
    cl_uint count = 0;
    if (cl->api.clGetDeviceIDs(cl->platform, types, MOST_DEVICES, ids, &count) != CL_SUCCESS) {
        return NEAP_OK;
    }
    neap_status status = NEAP_OK;
    for (cl_uint i = 0; i < count && i < MOST_DEVICES && status == NEAP_OK; i++) {
        cl->id = ids[i];
        devices->seen++;
        if (((number(cl, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0) == gpus && is_usable(cl)) {
            status = add_device(context, cl, devices->added++, error);
        }
    }
    return status;
}

static neap_status add_platforms(neap_context *context, np_opencl *cl, neap_error *error)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    if (cl->api.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS || count == 0) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL,
                              "there is no OpenCL platform; install your GPU's OpenCL driver, or "
                              "PoCL (pocl-opencl-icd) for the CPU");
    }
    count = count < MOST_PLATFORMS ? count : MOST_PLATFORMS;
    tally devices = {0};
    neap_status status = NEAP_OK;
    for (cl_uint turn = 0; turn < 2 * count && status == NEAP_OK; turn++) {
        cl->platform = platforms[turn % count];
        status = add_devices(context, cl, turn < count, &devices, error);
    }
    if (devices.added == 0) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL, "%s",
                              devices.seen ? "no device is available that compiles OpenCL C 1.2; "
                                             "install a newer driver"
                                           : "no OpenCL platform has a device; install your GPU's "
                                             "OpenCL driver, and check that you may use the GPU");
    }
    return status;
}

neap_status np_opencl_discover(neap_context *context, neap_error *error)
{
    np_opencl cl = {0};
    char why[NP_LIBRARY_WHY_TEXT];
    if (!np_library_load(np_platform.opencl, NP_OPENCL_FUNCTIONS(NP_GPU_FUNCTION_NAME), &cl.api,
                         why)) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL, "%s; %s", why,
                              np_platform.get_opencl);
    }
    /* Drivers are loaded now, and start threads, which inherit the mode. */
    const np_float_mode mode = np_float_mode_enter(false);
    const neap_status status = add_platforms(context, &cl, error);
    np_float_mode_leave(mode);
    return status;
}
