/* What the driver uses of OpenCL 1.2, as lists, which a test compares with Khronos's headers. */
#ifndef NP_BACKENDS_OPENCL_DECLARATIONS_H
#define NP_BACKENDS_OPENCL_DECLARATIONS_H

/* clang-format off */
#define NP_OPENCL_TYPES(X) \
    X(cl_int, int32_t) X(cl_uint, uint32_t) X(cl_ulong, uint64_t) X(cl_context_properties, intptr_t) \
    X(cl_platform_id, void *) X(cl_device_id, void *) X(cl_context, void *) X(cl_mem, void *) \
    X(cl_command_queue, void *) X(cl_program, void *) X(cl_kernel, void *) X(cl_event, void *)

#define NP_OPENCL_CONSTANTS(X) \
    X(CL_SUCCESS, 0) \
    X(CL_COMPLETE, 0) \
    X(CL_DEVICE_NOT_AVAILABLE, -2) \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4) \
    X(CL_OUT_OF_RESOURCES, -5) \
    X(CL_OUT_OF_HOST_MEMORY, -6) \
    X(CL_BUILD_PROGRAM_FAILURE, -11) \
    X(CL_MAP_FAILURE, -12) \
    X(CL_INVALID_WORK_GROUP_SIZE, -54) \
    X(CL_INVALID_BUFFER_SIZE, -61) \
    X(CL_DEVICE_TYPE_CPU, 2) \
    X(CL_DEVICE_TYPE_GPU, 4) \
    X(CL_DEVICE_TYPE_ACCELERATOR, 8) \
    X(CL_DEVICE_TYPE, 0x1000) \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002) \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005) \
    X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010) \
    X(CL_DEVICE_MAX_PARAMETER_SIZE, 0x1017) \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B) \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F) \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023) \
    X(CL_DEVICE_ENDIAN_LITTLE, 0x1026) \
    X(CL_DEVICE_AVAILABLE, 0x1027) \
    X(CL_DEVICE_COMPILER_AVAILABLE, 0x1028) \
    X(CL_DEVICE_NAME, 0x102B) \
    X(CL_DEVICE_DOUBLE_FP_CONFIG, 0x1032) \
    X(CL_DEVICE_HOST_UNIFIED_MEMORY, 0x1035) \
    X(CL_DEVICE_OPENCL_C_VERSION, 0x103D) \
    X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128) \
    X(CL_CONTEXT_PLATFORM, 0x1084) \
    X(CL_MEM_READ_WRITE, 1) \
    X(CL_MEM_ALLOC_HOST_PTR, 16) \
    X(CL_MAP_READ, 1) \
    X(CL_MAP_WRITE, 2) \
    X(CL_PROGRAM_BUILD_LOG, 0x1183) \
    X(CL_KERNEL_WORK_GROUP_SIZE, 0x11B0) \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)

#define NP_OPENCL_INFO cl_uint, size_t, void *, size_t *
#define NP_OPENCL_EVENTS cl_uint, const cl_event *, cl_event *

#define NP_OPENCL_FUNCTIONS(X) \
    X(cl_int, clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *) \
    X(cl_int, clGetDeviceIDs, cl_platform_id, cl_ulong, cl_uint, cl_device_id *, cl_uint *) \
    X(cl_int, clGetDeviceInfo, cl_device_id, NP_OPENCL_INFO) \
    X(cl_context, clCreateContext, const cl_context_properties *, cl_uint, const cl_device_id *, \
      void (*)(const char *, const void *, size_t, void *), void *, cl_int *) \
    X(cl_int, clReleaseContext, cl_context) \
    X(cl_command_queue, clCreateCommandQueue, cl_context, cl_device_id, cl_ulong, cl_int *) \
    X(cl_int, clReleaseCommandQueue, cl_command_queue) \
    X(cl_int, clFlush, cl_command_queue) \
    X(cl_int, clFinish, cl_command_queue) \
    X(cl_int, clEnqueueMarkerWithWaitList, cl_command_queue, NP_OPENCL_EVENTS) \
    X(cl_int, clGetEventInfo, cl_event, NP_OPENCL_INFO) \
    X(cl_int, clReleaseEvent, cl_event) \
    X(cl_mem, clCreateBuffer, cl_context, cl_ulong, size_t, void *, cl_int *) \
    X(cl_int, clReleaseMemObject, cl_mem) \
    X(void *, clEnqueueMapBuffer, cl_command_queue, cl_mem, cl_uint, cl_ulong, size_t, size_t, \
      NP_OPENCL_EVENTS, cl_int *) \
    X(cl_int, clEnqueueUnmapMemObject, cl_command_queue, cl_mem, void *, NP_OPENCL_EVENTS) \
    X(cl_int, clEnqueueWriteBuffer, cl_command_queue, cl_mem, cl_uint, size_t, size_t, \
      const void *, NP_OPENCL_EVENTS) \
    X(cl_int, clEnqueueReadBuffer, cl_command_queue, cl_mem, cl_uint, size_t, size_t, void *, \
      NP_OPENCL_EVENTS) \
    X(cl_int, clEnqueueCopyBuffer, cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, \
      NP_OPENCL_EVENTS) \
    X(cl_program, clCreateProgramWithSource, cl_context, cl_uint, const char **, const size_t *, \
      cl_int *) \
    X(cl_int, clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *, \
      void (*)(cl_program, void *), void *) \
    X(cl_int, clGetProgramBuildInfo, cl_program, cl_device_id, NP_OPENCL_INFO) \
    X(cl_int, clReleaseProgram, cl_program) \
    X(cl_kernel, clCreateKernel, cl_program, const char *, cl_int *) \
    X(cl_int, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id, NP_OPENCL_INFO) \
    X(cl_int, clSetKernelArg, cl_kernel, cl_uint, size_t, const void *) \
    X(cl_int, clEnqueueNDRangeKernel, cl_command_queue, cl_kernel, cl_uint, const size_t *, \
      const size_t *, const size_t *, NP_OPENCL_EVENTS) \
    X(cl_int, clReleaseKernel, cl_kernel)
/* clang-format on */

#endif
