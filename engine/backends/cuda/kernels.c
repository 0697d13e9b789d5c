/* Compiling CUDA kernels with NVRTC, and launching them. */
#include "backends/cuda/device.h"

#include "base/checked.h"
#include <locale.h>
#include <stdio.h>
#include <string.h>

static neap_status check_compiler(const np_cuda *cuda, nvrtcResult code, neap_error *error)
{
    if (code == NVRTC_SUCCESS) {
        return NEAP_OK;
    }
    return np_gpu_fail(&cuda->gpu,
                       code == NVRTC_ERROR_OUT_OF_MEMORY ? NEAP_ERROR_MEMORY : NEAP_ERROR_SYSTEM,
                       "build a kernel", cuda->nvrtc.nvrtcGetErrorString(code), code, error);
}

/* Some versions of NVRTC leave the process in the "C" locale. */
static nvrtcResult compile(const np_cuda *cuda, nvrtcProgram program)
{
    char architecture[48], before[1024];
    (void)snprintf(architecture, sizeof architecture, "--gpu-architecture=%s_%d",
                   cuda->is_native ? "sm" : "compute", cuda->architecture);
    const char *const options[] = {architecture,       "--fmad=false", "--prec-div=true",
                                   "--prec-sqrt=true", "--ftz=false",  "--disable-warnings"};
    (void)snprintf(before, sizeof before, "%s", setlocale(LC_ALL, NULL));
    const nvrtcResult code = cuda->nvrtc.nvrtcCompileProgram(program, NP_COUNT(options), options);
    if (strcmp(before, "C") != 0 && strcmp(setlocale(LC_ALL, NULL), "C") == 0) {
        (void)setlocale(LC_ALL, before);
    }
    return code;
}

/* One of NVRTC's results, for neap_free(). */
static neap_status fetch(const np_cuda *cuda, nvrtcProgram program,
                         nvrtcResult (*measure)(nvrtcProgram, size_t *),
                         nvrtcResult (*get)(nvrtcProgram, char *), void **result, size_t *bytes,
                         neap_error *error)
{
    neap_status status = check_compiler(cuda, measure(program, bytes), error);
    status = status ? status : np_heap_allocate(cuda->gpu.heap, *bytes, result, error);
    return status ? status : check_compiler(cuda, get(program, *result), error);
}

static neap_status make_image(const np_cuda *cuda, nvrtcProgram program, void **image,
                              neap_error *error)
{
    const nvrtcResult code = compile(cuda, program);
    size_t bytes = 0;
    if (code == NVRTC_SUCCESS) {
        const bool is_native = cuda->is_native;
        return fetch(
            cuda, program, is_native ? cuda->nvrtc.nvrtcGetCUBINSize : cuda->nvrtc.nvrtcGetPTXSize,
            is_native ? cuda->nvrtc.nvrtcGetCUBIN : cuda->nvrtc.nvrtcGetPTX, image, &bytes, error);
    }
    const neap_status status = fetch(cuda, program, cuda->nvrtc.nvrtcGetProgramLogSize,
                                     cuda->nvrtc.nvrtcGetProgramLog, image, &bytes, NULL);
    return status == NEAP_OK && bytes > 1 ? np_gpu_fail_build(&cuda->gpu, *image, bytes, error)
                                          : check_compiler(cuda, code, error);
}

static neap_status build(np_gpu *gpu, const char *source, void **module, neap_error *error)
{
    const np_cuda *cuda = (np_cuda *)gpu;
    nvrtcProgram program = NULL;
    neap_status status = check_compiler(
        cuda, cuda->nvrtc.nvrtcCreateProgram(&program, source, "neap.cu", 0, NULL, NULL), error);
    if (status != NEAP_OK) {
        return status;
    }
    void *image = NULL;
    status = make_image(cuda, program, &image, error);
    cuda->nvrtc.nvrtcDestroyProgram(&program);
    if (status == NEAP_OK) {
        CUmodule loaded = NULL;
        CUresult code;
        NP_CUDA_WITHIN(cuda, code, cuda->api.cuModuleLoadData(&loaded, image));
        *module = code == CUDA_SUCCESS ? loaded : NULL;
        status = np_cuda_check(cuda, code, "load a kernel", error);
    }
    neap_free(image);
    return status;
}

static neap_status find(np_gpu *gpu, void *module, const char *name, void **kernel,
                        int *most_threads, neap_error *error)
{
    const np_cuda *cuda = (np_cuda *)gpu;
    CUresult code;
    NP_CUDA_WITHIN(cuda, code, cuda->api.cuModuleGetFunction(kernel, module, name));
    if (code == CUDA_SUCCESS) {
        NP_CUDA_WITHIN(cuda, code,
                       cuda->api.cuFuncGetAttribute(
                           most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, *kernel));
    }
    return np_cuda_check(cuda, code, "load a kernel", error);
}

static neap_status launch(np_gpu *gpu, const np_gpu_call *call, neap_error *error)
{
    const np_cuda *cuda = (np_cuda *)gpu;
    CUdeviceptr addresses[NP_GPU_MOST_ARGUMENTS];
    void *arguments[NP_GPU_MOST_ARGUMENTS];
    for (int i = 0; i < call->value_count; i++) {
        const np_gpu_value *value = &call->values[i];
        addresses[i] = (uintptr_t)value->buffer + (CUdeviceptr)value->number.wide;
        arguments[i] = value->bytes ? (void *)&value->number : &addresses[i];
    }
    CUresult code;
    NP_CUDA_WITHIN(cuda, code,
                   cuda->api.cuLaunchKernel(call->kernel, (unsigned)call->groups, 1, 1,
                                            (unsigned)call->threads, 1, 1, 0, cuda->stream,
                                            arguments, NULL));
    return np_cuda_check(cuda, code, "launch a kernel", error);
}

/* Its kernels go with it, so none may be left in the stream. */
static void free_module(np_gpu *gpu, void *module, void *const *kernels, size_t count)
{
    (void)kernels, (void)count;
    const np_cuda *cuda = (np_cuda *)gpu;
    CUresult code;
    NP_CUDA_WITHIN(cuda, code, cuda->api.cuStreamSynchronize(cuda->stream));
    NP_CUDA_WITHIN(cuda, code, cuda->api.cuModuleUnload(module));
}

const np_gpu_calls np_cuda_kernel_calls = {build, find, launch, free_module};
