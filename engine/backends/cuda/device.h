/* A CUDA device, as the files of its driver share it. */
#ifndef NP_BACKENDS_CUDA_DEVICE_H
#define NP_BACKENDS_CUDA_DEVICE_H

#include "backends/cuda/declarations.h"
#include "backends/gpu/driver.h"

NP_CUDA_TYPES(NP_GPU_DECLARE_TYPE)
enum { NP_CUDA_CONSTANTS(NP_GPU_DECLARE_CONSTANT) };

typedef struct np_cuda {
    np_gpu gpu;
    struct {
        NP_CUDA_FUNCTIONS(NP_GPU_DECLARE_FUNCTION)
    } api;
    struct {
        NP_NVRTC_FUNCTIONS(NP_GPU_DECLARE_FUNCTION)
    } nvrtc;
    CUdevice id;
    int architecture; /* to compile for, as in 86 */
    bool is_native;   /* it is the device's own, so NVRTC makes machine code rather than PTX */

    /* While it is open. The context is the primary one, which the host's own CUDA code shares. */
    CUcontext context;
    CUstream stream;
} np_cuda;

extern const np_device_calls np_cuda_device_calls, np_cuda_pinned_calls;
extern const np_gpu_calls np_cuda_kernel_calls;

/* Sets `code` to the result of `calls`, made with the device's context current. The thread's own
 * is current again afterwards. */
#define NP_CUDA_WITHIN(cuda, code, calls)                          \
    do {                                                           \
        (code) = (cuda)->api.cuCtxPushCurrent_v2((cuda)->context); \
        if ((code) == CUDA_SUCCESS) {                              \
            (code) = (calls);                                      \
            (cuda)->api.cuCtxPopCurrent_v2(&(CUcontext){NULL});    \
        }                                                          \
    } while (0)

const char *np_cuda_meaning(const np_cuda *cuda, CUresult code);

/* NEAP_OK for CUDA_SUCCESS. */
neap_status np_cuda_check(const np_cuda *cuda, CUresult code, const char *deed, neap_error *error);

#endif
