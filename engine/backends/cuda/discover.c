#include "backends/cuda/cuda.h"

#include "backends/cuda/device.h"
#include "base/checked.h"
#include "base/float_mode.h"
#include "base/library.h"
#include "base/platform.h"
#include <stdio.h>
#include <string.h>

enum { PRIORITY = 20, ARGUMENT_BYTES = 4096, MOST_ARCHITECTURES = 128 };

static int attribute(const np_cuda *cuda, CUdevice_attribute what)
{
    int value = 0;
    cuda->api.cuDeviceGetAttribute(&value, what, cuda->id);
    return value;
}

/* Whether the NVRTC that is loaded suits the driver and the device. A driver runs machine code of
 * any minor version, but PTX only up to its own; so PTX is only for a device newer than NVRTC. */
static bool choose_architecture(np_cuda *cuda, char why[NP_LIBRARY_WHY_TEXT])
{
    const int own = 10 * attribute(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                    attribute(cuda, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    int driver = 0, major = 0, minor = 0, count = 0, known[MOST_ARCHITECTURES] = {0};
    cuda->api.cuDriverGetVersion(&driver);
    cuda->nvrtc.nvrtcVersion(&major, &minor);
    cuda->nvrtc.nvrtcGetNumSupportedArchs(&count);
    if (count <= MOST_ARCHITECTURES) {
        cuda->nvrtc.nvrtcGetSupportedArchs(known);
    }
    cuda->architecture = 0;
    for (int i = 0; i < MOST_ARCHITECTURES; i++) {
        if (known[i] <= own && known[i] > cuda->architecture) {
            cuda->architecture = known[i];
        }
    }
    cuda->is_native = cuda->architecture == own;
    if (driver < 1000 * major + (cuda->is_native ? 0 : 10 * minor)) {
        (void)snprintf(why, NP_LIBRARY_WHY_TEXT,
                       "NVRTC %d.%d is too new for the driver, which has CUDA %d.%d; install a "
                       "newer driver, or that version of NVRTC",
                       major, minor, driver / 1000, driver % 1000 / 10);
        return false;
    }
    if (cuda->architecture == 0) {
        (void)snprintf(why, NP_LIBRARY_WHY_TEXT,
                       "NVRTC %d.%d needs a GPU of sm_%d or later, and this is sm_%d; install an "
                       "older NVRTC",
                       major, minor, known[0], own);
    }
    return cuda->architecture > 0;
}

/* Several versions may be installed side by side. */
static bool choose_compiler(np_cuda *cuda, char why[NP_LIBRARY_WHY_TEXT])
{
    (void)snprintf(why, NP_LIBRARY_WHY_TEXT, "%s", np_platform.get_nvrtc);
    for (const char *file = np_platform.nvrtc; *file; file += strlen(file) + 1) {
        char absence[NP_LIBRARY_WHY_TEXT];
        if (np_library_load(file, NP_NVRTC_FUNCTIONS(NP_GPU_FUNCTION_NAME), &cuda->nvrtc,
                            absence) &&
            choose_architecture(cuda, why)) {
            return true;
        }
    }
    return false;
}

static neap_status add_device(neap_context *context, np_cuda *cuda, int index, neap_error *error)
{
    cuda->gpu = (np_gpu){
        NP_GPU_CUDA,
        .has_f64 = true,
        .most_threads = attribute(cuda, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .compute_units = attribute(cuda, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .local_bytes = (size_t)attribute(cuda, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
        .argument_bytes = ARGUMENT_BYTES,
        .most_groups = attribute(cuda, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
        .calls = &np_cuda_kernel_calls};
    char name[256] = "";
    cuda->api.cuDeviceGetName(name, sizeof name - 1, cuda->id);
    np_gpu_finding found = {&cuda->gpu,
                            sizeof *cuda,
                            {"cuda", name, .index = index, .priority = PRIORITY},
                            .calls = &np_cuda_device_calls,
                            .pinned_calls = &np_cuda_pinned_calls};
    cuda->api.cuDeviceTotalMem_v2(&found.about.memory_bytes, cuda->id);
    return np_gpu_add(context, &found, error);
}

/* Each keeps CUDA's own number, even if one before it is left out. */
static neap_status add_devices(neap_context *context, np_cuda *cuda, neap_error *error)
{
    int count = 0, added = 0;
    CUresult code = cuda->api.cuInit(0);
    code = code ? code : cuda->api.cuDeviceGetCount(&count);
    if (code != CUDA_SUCCESS && code != CUDA_ERROR_NO_DEVICE) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL,
                              "NVIDIA's driver does not start: %s (%d); see if nvidia-smi works",
                              np_cuda_meaning(cuda, code), code);
    }
    char why[NP_LIBRARY_WHY_TEXT] = "NVIDIA's driver has no device; see nvidia-smi and "
                                    "CUDA_VISIBLE_DEVICES";
    neap_status status = NEAP_OK;
    for (int index = 0; index < count && status == NEAP_OK; index++) {
        if (cuda->api.cuDeviceGet(&cuda->id, index) == CUDA_SUCCESS && choose_compiler(cuda, why)) {
            status = add_device(context, cuda, index, error);
            added++;
        }
    }
    return added ? status : neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL, "%s", why);
}

neap_status np_cuda_discover(neap_context *context, neap_error *error)
{
    np_cuda cuda = {0};
    char why[NP_LIBRARY_WHY_TEXT];
    if (!np_library_load(np_platform.cuda, NP_CUDA_FUNCTIONS(NP_GPU_FUNCTION_NAME), &cuda.api,
                         why)) {
        return neap_error_set(error, NEAP_ERROR_UNSUPPORTED, NULL, "%s; install NVIDIA's driver",
                              why);
    }
    const np_float_mode mode = np_float_mode_enter(false);
    const neap_status status = add_devices(context, &cuda, error);
    np_float_mode_leave(mode);
    return status;
}
