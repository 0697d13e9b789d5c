/* Building and launching OpenCL kernels. */
#include "backends/opencl/device.h"

static neap_status refuse(const np_opencl *cl, cl_program program, neap_error *error)
{
    size_t bytes = 0;
    void *log = NULL;
    cl->api.clGetProgramBuildInfo(program, cl->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    if (np_heap_allocate(cl->gpu.heap, bytes, &log, NULL) != NEAP_OK ||
        cl->api.clGetProgramBuildInfo(program, cl->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL)) {
        bytes = 0;
    }
    const neap_status status = np_gpu_fail_build(&cl->gpu, log, bytes, error);
    neap_free(log);
    return status;
}

static neap_status build(np_gpu *gpu, const char *source, void **program, neap_error *error)
{
    const np_opencl *cl = (np_opencl *)gpu;
    /* Some compilers print how many warnings they have. */
    const char *options = cl->divides_exactly
                              ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                              : "-cl-std=CL1.2 -w";
    cl_int code = CL_SUCCESS;
    *program = cl->api.clCreateProgramWithSource(cl->context, 1, &source, NULL, &code);
    if (*program) {
        code = cl->api.clBuildProgram(*program, 1, &cl->id, options, NULL, NULL);
    }
    return code == CL_BUILD_PROGRAM_FAILURE ? refuse(cl, *program, error)
                                            : np_opencl_check(cl, code, "build a kernel", error);
}

static neap_status find(np_gpu *gpu, void *program, const char *name, void **kernel,
                        int *most_threads, neap_error *error)
{
    const np_opencl *cl = (np_opencl *)gpu;
    cl_int code = CL_SUCCESS;
    size_t most = 0;
    *kernel = cl->api.clCreateKernel(program, name, &code);
    if (*kernel) {
        code = cl->api.clGetKernelWorkGroupInfo(*kernel, cl->id, CL_KERNEL_WORK_GROUP_SIZE,
                                                sizeof most, &most, NULL);
    }
    *most_threads = most < INT32_MAX ? (int)most : INT32_MAX;
    return np_opencl_check(cl, code, "load a kernel", error);
}

static cl_int set_arguments(const np_opencl *cl, const np_gpu_call *call)
{
    cl_int code = CL_SUCCESS;
    cl_uint index = 0;
    for (int i = 0; i < call->value_count && code == CL_SUCCESS; i++) {
        const np_gpu_value *value = &call->values[i];
        if (value->bytes == 0) {
            code = cl->api.clSetKernelArg(call->kernel, index++, sizeof(cl_mem),
                                          (const void *)&value->buffer);
        }
        const size_t bytes = value->bytes ? value->bytes : sizeof value->number.wide;
        code = code ? code : cl->api.clSetKernelArg(call->kernel, index++, bytes, &value->number);
    }
    return code;
}

static neap_status launch(np_gpu *gpu, const np_gpu_call *call, neap_error *error)
{
    np_opencl *cl = (np_opencl *)gpu;
    const size_t local = (size_t)call->threads, global = local * (size_t)call->groups;
    /* Plans share kernels, and a kernel holds its arguments until it is queued. */
    pthread_mutex_lock(&cl->lock);
    cl_int code = set_arguments(cl, call);
    if (code == CL_SUCCESS) {
        code = cl->api.clEnqueueNDRangeKernel(cl->queue, call->kernel, 1, NULL, &global, &local, 0,
                                              NULL, NULL);
    }
    cl->has_unmarked = true;
    pthread_mutex_unlock(&cl->lock);
    return np_opencl_check(cl, code, "launch a kernel", error);
}

/* OpenCL keeps them for as long as the queue needs them. */
static void free_program(np_gpu *gpu, void *program, void *const *kernels, size_t count)
{
    const np_opencl *cl = (np_opencl *)gpu;
    for (size_t i = 0; i < count; i++) {
        cl->api.clReleaseKernel(kernels[i]);
    }
    cl->api.clReleaseProgram(program);
}

const np_gpu_calls np_opencl_kernel_calls = {build, find, launch, free_program};
