/* A CUDA device's stream and memory. */
#include "backends/cuda/device.h"

#include "base/float_mode.h"
#include <stdio.h>

const char *np_cuda_meaning(const np_cuda *cuda, CUresult code)
{
    const char *text = NULL;
    cuda->api.cuGetErrorString(code, &text);
    return text ? text : "CUDA reports an error";
}

neap_status np_cuda_check(const np_cuda *cuda, CUresult code, const char *deed, neap_error *error)
{
    if (code == CUDA_SUCCESS) {
        return NEAP_OK;
    }
    return np_gpu_fail(&cuda->gpu,
                       code == CUDA_ERROR_OUT_OF_MEMORY ? NEAP_ERROR_MEMORY : NEAP_ERROR_SYSTEM,
                       deed, np_cuda_meaning(cuda, code), code, error);
}

/* The stream neither waits for the host's work in the default stream, nor holds it up. */
static neap_status open_device(void *user, neap_error *error)
{
    np_cuda *cuda = user;
    CUstream stream = NULL;
    const np_float_mode mode = np_float_mode_enter(false);
    CUresult code = cuda->api.cuDevicePrimaryCtxRetain(&cuda->context, cuda->id);
    if (code == CUDA_SUCCESS) {
        NP_CUDA_WITHIN(cuda, code, cuda->api.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
        if (code != CUDA_SUCCESS) {
            cuda->api.cuDevicePrimaryCtxRelease_v2(cuda->id);
        }
    }
    np_float_mode_leave(mode);
    cuda->stream = code == CUDA_SUCCESS ? stream : NULL;
    return np_cuda_check(cuda, code, "open the device", error);
}

static void close_device(void *user)
{
    np_cuda *cuda = user;
    np_gpu_close(&cuda->gpu);
    if (cuda->stream) {
        CUresult code;
        NP_CUDA_WITHIN(cuda, code, cuda->api.cuStreamDestroy_v2(cuda->stream));
        cuda->api.cuDevicePrimaryCtxRelease_v2(cuda->id);
    }
    neap_free(cuda);
}

static neap_status check_allocation(const np_cuda *cuda, CUresult code, size_t bytes,
                                    const char *where, neap_error *error)
{
    char deed[64];
    (void)snprintf(deed, sizeof deed, "allocate %zu bytes%s", bytes, where);
    return np_cuda_check(cuda, code, deed, error);
}

static neap_status allocate(void *user, size_t bytes, void **handle, neap_error *error)
{
    const np_cuda *cuda = user;
    CUdeviceptr address = 0;
    CUresult code;
    NP_CUDA_WITHIN(cuda, code, cuda->api.cuMemAlloc_v2(&address, bytes));
    *handle = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    return check_allocation(cuda, code, bytes, "", error);
}

static void release(void *user, void *handle)
{
    const np_cuda *cuda = user;
    CUresult code;
    NP_CUDA_WITHIN(cuda, code, cuda->api.cuMemFree_v2((uintptr_t)handle));
}

static neap_status allocate_pinned(void *user, size_t bytes, void **handle, neap_error *error)
{
    const np_cuda *cuda = user;
    CUresult code;
    NP_CUDA_WITHIN(cuda, code, cuda->api.cuMemHostAlloc(handle, bytes, CU_MEMHOSTALLOC_PORTABLE));
    return check_allocation(cuda, code, bytes, " of pinned memory", error);
}

static void release_pinned(void *user, void *handle)
{
    const np_cuda *cuda = user;
    CUresult code;
    NP_CUDA_WITHIN(cuda, code, cuda->api.cuMemFreeHost(handle));
}

static CUresult queue_copy(const np_cuda *cuda, const neap_buffer *to, const neap_buffer *from,
                           size_t bytes)
{
    const CUdeviceptr target = (uintptr_t)to->handle + to->offset;
    const CUdeviceptr source = (uintptr_t)from->handle + from->offset;
    if (np_is_addressable(from)) {
        return cuda->api.cuMemcpyHtoDAsync_v2(target, (char *)from->handle + from->offset, bytes,
                                              cuda->stream);
    }
    if (np_is_addressable(to)) {
        return cuda->api.cuMemcpyDtoHAsync_v2((char *)to->handle + to->offset, source, bytes,
                                              cuda->stream);
    }
    return cuda->api.cuMemcpyDtoDAsync_v2(target, source, bytes, cuda->stream);
}

static neap_status copy(void *user, const neap_buffer *to, const neap_buffer *from, size_t bytes,
                        neap_error *error)
{
    const np_cuda *cuda = user;
    CUresult code;
    NP_CUDA_WITHIN(cuda, code, queue_copy(cuda, to, from, bytes));
    return np_cuda_check(cuda, code, "copy", error);
}

/* Whether this sleeps or spins is the host's choice, through the flags of the primary context. */
static neap_status wait_for_stream(void *user, bool *is_done, neap_error *error)
{
    const np_cuda *cuda = user;
    CUresult code;
    NP_CUDA_WITHIN(
        cuda, code,
        (is_done ? cuda->api.cuStreamQuery : cuda->api.cuStreamSynchronize)(cuda->stream));
    if (is_done) {
        *is_done = code != CUDA_ERROR_NOT_READY;
        code = *is_done ? code : CUDA_SUCCESS;
    }
    return np_cuda_check(cuda, code, "finish its work", error);
}

const np_device_calls np_cuda_device_calls = {open_device, allocate,        release,
                                              copy,        wait_for_stream, close_device};

const np_device_calls np_cuda_pinned_calls = {.allocate = allocate_pinned,
                                              .release = release_pinned};
