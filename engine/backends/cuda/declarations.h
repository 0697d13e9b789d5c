/* What the driver uses of CUDA's driver API and of NVRTC, as lists, which a test compares with
 * NVIDIA's headers. All of it is in CUDA 11.2 and later. */
#ifndef NP_BACKENDS_CUDA_DECLARATIONS_H
#define NP_BACKENDS_CUDA_DECLARATIONS_H

/* clang-format off */
#define NP_CUDA_TYPES(X) \
    X(CUresult, int) X(CUdevice, int) X(CUdeviceptr, unsigned long long) X(CUcontext, void *) \
    X(CUstream, void *) X(CUmodule, void *) X(CUfunction, void *) X(CUdevice_attribute, int) \
    X(CUfunction_attribute, int) X(nvrtcResult, int) X(nvrtcProgram, void *)

#define NP_CUDA_CONSTANTS(X) \
    X(CUDA_SUCCESS, 0) \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(CUDA_ERROR_NO_DEVICE, 100) \
    X(CUDA_ERROR_NOT_READY, 600) \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
    X(CU_STREAM_NON_BLOCKING, 1) \
    X(CU_MEMHOSTALLOC_PORTABLE, 1) \
    X(NVRTC_SUCCESS, 0) \
    X(NVRTC_ERROR_OUT_OF_MEMORY, 1)

/* Where there is a _v2, the plain name is an older function, kept for old programs. */
#define NP_CUDA_FUNCTIONS(X) \
    X(CUresult, cuInit, unsigned) \
    X(CUresult, cuDriverGetVersion, int *) \
    X(CUresult, cuGetErrorString, CUresult, const char **) \
    X(CUresult, cuDeviceGetCount, int *) \
    X(CUresult, cuDeviceGet, CUdevice *, int) \
    X(CUresult, cuDeviceGetName, char *, int, CUdevice) \
    X(CUresult, cuDeviceGetAttribute, int *, CUdevice_attribute, CUdevice) \
    X(CUresult, cuDeviceTotalMem_v2, size_t *, CUdevice) \
    X(CUresult, cuDevicePrimaryCtxRetain, CUcontext *, CUdevice) \
    X(CUresult, cuDevicePrimaryCtxRelease_v2, CUdevice) \
    X(CUresult, cuCtxPushCurrent_v2, CUcontext) \
    X(CUresult, cuCtxPopCurrent_v2, CUcontext *) \
    X(CUresult, cuStreamCreate, CUstream *, unsigned) \
    X(CUresult, cuStreamQuery, CUstream) \
    X(CUresult, cuStreamSynchronize, CUstream) \
    X(CUresult, cuStreamDestroy_v2, CUstream) \
    X(CUresult, cuMemAlloc_v2, CUdeviceptr *, size_t) \
    X(CUresult, cuMemFree_v2, CUdeviceptr) \
    X(CUresult, cuMemHostAlloc, void **, size_t, unsigned) \
    X(CUresult, cuMemFreeHost, void *) \
    X(CUresult, cuMemcpyHtoDAsync_v2, CUdeviceptr, const void *, size_t, CUstream) \
    X(CUresult, cuMemcpyDtoHAsync_v2, void *, CUdeviceptr, size_t, CUstream) \
    X(CUresult, cuMemcpyDtoDAsync_v2, CUdeviceptr, CUdeviceptr, size_t, CUstream) \
    X(CUresult, cuModuleLoadData, CUmodule *, const void *) \
    X(CUresult, cuModuleUnload, CUmodule) \
    X(CUresult, cuModuleGetFunction, CUfunction *, CUmodule, const char *) \
    X(CUresult, cuFuncGetAttribute, int *, CUfunction_attribute, CUfunction) \
    X(CUresult, cuLaunchKernel, CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, unsigned, CUstream, void **, void **)

#define NP_NVRTC_FUNCTIONS(X) \
    X(nvrtcResult, nvrtcVersion, int *, int *) \
    X(const char *, nvrtcGetErrorString, nvrtcResult) \
    X(nvrtcResult, nvrtcGetNumSupportedArchs, int *) \
    X(nvrtcResult, nvrtcGetSupportedArchs, int *) \
    X(nvrtcResult, nvrtcCreateProgram, nvrtcProgram *, const char *, const char *, int, \
      const char *const *, const char *const *) \
    X(nvrtcResult, nvrtcDestroyProgram, nvrtcProgram *) \
    X(nvrtcResult, nvrtcCompileProgram, nvrtcProgram, int, const char *const *) \
    X(nvrtcResult, nvrtcGetProgramLogSize, nvrtcProgram, size_t *) \
    X(nvrtcResult, nvrtcGetProgramLog, nvrtcProgram, char *) \
    X(nvrtcResult, nvrtcGetCUBINSize, nvrtcProgram, size_t *) \
    X(nvrtcResult, nvrtcGetCUBIN, nvrtcProgram, char *) \
    X(nvrtcResult, nvrtcGetPTXSize, nvrtcProgram, size_t *) \
    X(nvrtcResult, nvrtcGetPTX, nvrtcProgram, char *)
/* clang-format on */

#endif
