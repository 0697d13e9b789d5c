/* An OpenCL device's queue and memory. */
#include "backends/opencl/device.h"

#include "base/float_mode.h"
#include <stdio.h>
#include <string.h>

/* Pinned memory is a mapped buffer, whose handle is kept this far ahead of the contents. */
enum { PINNED_HEADER = 2 * NP_ALIGNMENT };

static const char *meaning(cl_int code)
{
    switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is not available";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "the device has no room";
    case CL_OUT_OF_RESOURCES:
        return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
        return "the host has no room";
    case CL_INVALID_WORK_GROUP_SIZE:
        return "its groups of threads are too large";
    case CL_INVALID_BUFFER_SIZE:
        return "the driver gives no buffer so large";
    default:
        return "OpenCL reports an error";
    }
}

neap_status np_opencl_check(const np_opencl *cl, cl_int code, const char *deed, neap_error *error)
{
    if (code == CL_SUCCESS) {
        return NEAP_OK;
    }
    const bool is_full = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                         code == CL_OUT_OF_HOST_MEMORY || code == CL_INVALID_BUFFER_SIZE;
    return np_gpu_fail(&cl->gpu, is_full ? NEAP_ERROR_MEMORY : NEAP_ERROR_SYSTEM, deed,
                       meaning(code), code, error);
}

static neap_status open_device(void *user, neap_error *error)
{
    np_opencl *cl = user;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)cl->platform, 0};
    cl_int code = CL_SUCCESS;
    const np_float_mode mode = np_float_mode_enter(false);
    cl->context = cl->api.clCreateContext(properties, 1, &cl->id, NULL, NULL, &code);
    cl->queue = cl->context ? cl->api.clCreateCommandQueue(cl->context, cl->id, 0, &code) : NULL;
    np_float_mode_leave(mode);
    if (cl->queue) {
        pthread_mutex_init(&cl->lock, NULL);
    } else if (cl->context) {
        cl->api.clReleaseContext(cl->context);
    }
    return np_opencl_check(cl, code, "open the device", error);
}

static void forget_marker(np_opencl *cl)
{
    if (cl->marker) {
        cl->api.clReleaseEvent(cl->marker);
        cl->marker = NULL;
    }
}

static void close_device(void *user)
{
    np_opencl *cl = user;
    if (cl->queue) {
        cl->api.clFinish(cl->queue);
    }
    np_gpu_close(&cl->gpu);
    if (cl->queue) {
        forget_marker(cl);
        cl->api.clReleaseCommandQueue(cl->queue);
        cl->api.clReleaseContext(cl->context);
        pthread_mutex_destroy(&cl->lock);
    }
    neap_free(cl);
}

/* Drivers differ in how they say that they are full. */
static neap_status check_allocation(const np_opencl *cl, cl_int code, cl_mem buffer, size_t bytes,
                                    neap_error *error)
{
    if (code == CL_SUCCESS) {
        return NEAP_OK;
    }
    if (buffer) {
        cl->api.clReleaseMemObject(buffer);
    }
    char deed[48];
    (void)snprintf(deed, sizeof deed, "allocate %zu bytes", bytes);
    return code == CL_OUT_OF_RESOURCES || code == CL_MAP_FAILURE
               ? np_gpu_fail(&cl->gpu, NEAP_ERROR_MEMORY, deed, meaning(code), code, error)
               : np_opencl_check(cl, code, deed, error);
}

/* A buffer may get its memory only when it is first used, so this uses it. */
static neap_status allocate(void *user, size_t bytes, void **handle, neap_error *error)
{
    const np_opencl *cl = user;
    cl_int code = CL_SUCCESS;
    *handle = cl->api.clCreateBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    if (*handle) {
        code =
            cl->api.clEnqueueWriteBuffer(cl->queue, *handle, true, bytes - 1, 1, "", 0, NULL, NULL);
    }
    return check_allocation(cl, code, *handle, bytes, error);
}

static void release(void *user, void *handle)
{
    ((np_opencl *)user)->api.clReleaseMemObject(handle);
}

static neap_status allocate_pinned(void *user, size_t bytes, void **handle, neap_error *error)
{
    const np_opencl *cl = user;
    const size_t all = PINNED_HEADER + bytes;
    cl_int code = CL_SUCCESS;
    cl_mem buffer = cl->api.clCreateBuffer(cl->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                           all, NULL, &code);
    char *start =
        buffer ? cl->api.clEnqueueMapBuffer(cl->queue, buffer, true, CL_MAP_READ | CL_MAP_WRITE, 0,
                                            all, 0, NULL, NULL, &code)
               : NULL;
    if (start) {
        memcpy(start, (const void *)&buffer, sizeof buffer);
        *handle = start + PINNED_HEADER;
    }
    return check_allocation(cl, code, buffer, bytes, error);
}

static void release_pinned(void *user, void *handle)
{
    const np_opencl *cl = user;
    char *start = (char *)handle - PINNED_HEADER;
    cl_mem buffer;
    memcpy((void *)&buffer, start, sizeof buffer);
    cl->api.clEnqueueUnmapMemObject(cl->queue, buffer, start, 0, NULL, NULL);
    cl->api.clFinish(cl->queue);
    cl->api.clReleaseMemObject(buffer);
}

static neap_status copy(void *user, const neap_buffer *to, const neap_buffer *from, size_t bytes,
                        neap_error *error)
{
    np_opencl *cl = user;
    cl_int code;
    if (np_is_addressable(from)) {
        code = cl->api.clEnqueueWriteBuffer(cl->queue, to->handle, false, to->offset, bytes,
                                            (char *)from->handle + from->offset, 0, NULL, NULL);
    } else if (np_is_addressable(to)) {
        code = cl->api.clEnqueueReadBuffer(cl->queue, from->handle, false, from->offset, bytes,
                                           (char *)to->handle + to->offset, 0, NULL, NULL);
    } else {
        code = cl->api.clEnqueueCopyBuffer(cl->queue, from->handle, to->handle, from->offset,
                                           to->offset, bytes, 0, NULL, NULL);
    }
    cl->has_unmarked = true;
    return np_opencl_check(cl, code, "copy", error);
}

/* Only an event can be asked whether it is done. */
static cl_int ask_marker(np_opencl *cl, bool *is_done)
{
    cl_int code = CL_SUCCESS, progress = CL_COMPLETE;
    if (atomic_exchange(&cl->has_unmarked, false)) {
        forget_marker(cl);
        code = cl->api.clEnqueueMarkerWithWaitList(cl->queue, 0, NULL, &cl->marker);
        code = code ? code : cl->api.clFlush(cl->queue);
    }
    if (code == CL_SUCCESS && cl->marker) {
        code = cl->api.clGetEventInfo(cl->marker, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                      sizeof progress, &progress, NULL);
    }
    code = progress < 0 ? progress : code;
    *is_done = progress <= CL_COMPLETE;
    if (code != CL_SUCCESS) {
        cl->has_unmarked = true;
    }
    return code;
}

static neap_status wait_for_queue(void *user, bool *is_done, neap_error *error)
{
    np_opencl *cl = user;
    cl_int code;
    if (is_done) {
        pthread_mutex_lock(&cl->lock);
        code = ask_marker(cl, is_done);
        pthread_mutex_unlock(&cl->lock);
    } else {
        code = cl->api.clFinish(cl->queue);
    }
    return np_opencl_check(cl, code, "finish its work", error);
}

const np_device_calls np_opencl_device_calls = {open_device, allocate,       release,
                                                copy,        wait_for_queue, close_device};

const np_device_calls np_opencl_pinned_calls = {.allocate = allocate_pinned,
                                                .release = release_pinned};
