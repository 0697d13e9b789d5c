/* An OpenCL driver whose buffers get their memory only when they are first used. */
#include "backends/opencl/device.h"
#include "machine.h"

#include <string.h>

#define PROTOTYPE(result, name, ...) result name(__VA_ARGS__);
NP_OPENCL_FUNCTIONS(PROTOTYPE)

#define NO_EVENTS cl_uint count, const cl_event *events, cl_event *event
#define ANSWER size_t capacity, void *answer, size_t *bytes

enum { NO_PLATFORM = -1001, NO_DEVICE = -1, INVALID_VALUE = -30, QUEUED = 3 };

/* Each also stands for its devices. */
static char platforms[2];
static _Thread_local char this_thread;

static cl_int give(const void *value, size_t size, ANSWER)
{
    if (answer && size > capacity) {
        return INVALID_VALUE;
    }
    if (answer) {
        memcpy(answer, value, size);
    }
    if (bytes) {
        *bytes = size;
    }
    return CL_SUCCESS;
}

#define GIVE(type, ...) \
    give((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), capacity, answer, bytes)
#define GIVE_TEXT(text) give(text, strlen(text) + 1, capacity, answer, bytes)

static void *create(bool fails, object_kind kind, void *parent, const void *data, size_t bytes,
                    cl_int *code)
{
    *code = fails ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
    return fails ? NULL
                 : make(kind, known(parent, kind == KERNEL ? PROGRAM : CONTEXT), data, bytes);
}

static cl_int release(void *handle, object_kind kind)
{
    LOCKED;
    const long before = stand_in.objects;
    destroy(known(handle, kind));
    REQUIRE(stand_in.objects == before - 1);
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *list, cl_uint *count)
{
    REQUIRE(capacity >= 2);
    for (*count = 0; *count < (cl_uint)stand_in.platforms; ++*count) {
        list[*count] = &platforms[*count];
    }
    return *count ? CL_SUCCESS : NO_PLATFORM;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_ulong types, cl_uint capacity, cl_device_id *list,
                      cl_uint *count)
{
    REQUIRE(types && capacity >= (cl_uint)stand_in.devices);
    for (*count = 0; *count < (cl_uint)stand_in.devices; ++*count) {
        list[*count] = platform;
    }
    return *count ? CL_SUCCESS : NO_DEVICE;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_uint what, ANSWER)
{
    const bool is_cpu = device == platforms;
    switch (what) {
    case CL_DEVICE_TYPE:
        return GIVE(cl_ulong, is_cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME:
        return GIVE_TEXT(is_cpu ? "Stand-in CPU" : "Stand-in GPU 0");
    case CL_DEVICE_OPENCL_C_VERSION:
        return GIVE_TEXT(stand_in.opencl_version);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return GIVE(cl_uint, is_cpu);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return GIVE(size_t, 1024, 1024, 64);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return GIVE(size_t, 1024);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return GIVE(cl_ulong, (cl_ulong)8 << 30);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return GIVE(cl_ulong, 32768);
    case CL_DEVICE_SINGLE_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return GIVE(cl_ulong, is_cpu ? 0 : CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    default:
        return GIVE(cl_uint, 1);
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *user,
                           cl_int *code)
{
    LOCKED;
    REQUIRE(properties[0] == CL_CONTEXT_PLATFORM && properties[1] == (intptr_t)devices[0]);
    REQUIRE(properties[2] == 0 && count == 1 && !notify && !user);
    *code = FAILS() ? CL_DEVICE_NOT_AVAILABLE : CL_SUCCESS;
    return *code ? NULL : make(CONTEXT, NULL, NULL, 0);
}

cl_int clReleaseContext(cl_context context)
{
    return release(context, CONTEXT);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_ulong properties,
                                      cl_int *code)
{
    LOCKED;
    REQUIRE(device && properties == 0);
    return create(FAILS(), QUEUE, context, NULL, 0, code);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    return release(queue, QUEUE);
}

cl_int clFlush(cl_command_queue queue)
{
    LOCKED;
    known(queue, QUEUE)->polls = 1;
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    LOCKED;
    known(queue, QUEUE);
    stand_in.waits++;
    drain();
    return FAILS() ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, NO_EVENTS)
{
    LOCKED;
    REQUIRE(count == 0 && !events);
    known(queue, QUEUE)->polls = 0;
    *event = make(EVENT, queue, NULL, 0);
    return CL_SUCCESS;
}

/* Without a flush, the work might never start. */
cl_int clGetEventInfo(cl_event handle, cl_uint what, ANSWER)
{
    LOCKED;
    object *event = known(handle, EVENT);
    REQUIRE(what == CL_EVENT_COMMAND_EXECUTION_STATUS && event->parent->polls == 1);
    if (++event->polls == 3) {
        drain();
    }
    return GIVE(cl_int, event->polls < 3 ? QUEUED : CL_COMPLETE);
}

cl_int clReleaseEvent(cl_event event)
{
    return release(event, EVENT);
}

cl_mem clCreateBuffer(cl_context context, cl_ulong flags, size_t bytes, void *host, cl_int *code)
{
    LOCKED;
    REQUIRE(bytes > 0 && !host);
    return create(FAILS(), flags & CL_MEM_ALLOC_HOST_PTR ? PINNED : MEMORY, context, NULL, bytes,
                  code);
}

cl_int clReleaseMemObject(cl_mem handle)
{
    LOCKED;
    object *buffer = known(handle, ((object *)handle)->kind == PINNED ? PINNED : MEMORY);
    REQUIRE(!buffer->is_mapped);
    drain();
    destroy(buffer);
    return CL_SUCCESS;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem handle, cl_uint blocks, cl_ulong flags,
                         size_t offset, size_t bytes, NO_EVENTS, cl_int *code)
{
    LOCKED;
    object *buffer = known(handle, PINNED);
    REQUIRE(known(queue, QUEUE) && !count && !events && !event);
    REQUIRE(blocks && flags == (CL_MAP_READ | CL_MAP_WRITE) && !offset && bytes == buffer->bytes);
    buffer->is_mapped = !FAILS();
    *code = buffer->is_mapped ? CL_SUCCESS : CL_MAP_FAILURE;
    return buffer->is_mapped ? buffer->data : NULL;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem handle, void *start, NO_EVENTS)
{
    LOCKED;
    object *buffer = known(handle, PINNED);
    REQUIRE(known(queue, QUEUE) && !count && !events && !event);
    REQUIRE(buffer->is_mapped && start == buffer->data);
    buffer->is_mapped = false;
    return CL_SUCCESS;
}

static char *within(cl_mem handle, size_t offset, size_t bytes)
{
    object *buffer = known(handle, MEMORY);
    REQUIRE(offset + bytes <= buffer->bytes);
    return charge(buffer) ? buffer->data + offset : NULL;
}

static cl_int copy(cl_command_queue queue, void *to, const void *from, size_t bytes,
                   const void *host, cl_uint blocks, bool has_events)
{
    REQUIRE(known(queue, QUEUE) && !has_events);
    if (!to || !from) {
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    if (is_failing("clEnqueueCopy")) {
        return CL_OUT_OF_RESOURCES;
    }
    queue_copy(to, from, bytes, host);
    if (blocks) {
        stand_in.waits++;
        drain();
    }
    return CL_SUCCESS;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem to, cl_uint blocks, size_t offset,
                            size_t bytes, const void *from, NO_EVENTS)
{
    LOCKED;
    return copy(queue, within(to, offset, bytes), from, bytes, from, blocks,
                count || events || event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem from, cl_uint blocks, size_t offset,
                           size_t bytes, void *to, NO_EVENTS)
{
    LOCKED;
    return copy(queue, to, within(from, offset, bytes), bytes, to, blocks,
                count || events || event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t bytes, NO_EVENTS)
{
    LOCKED;
    REQUIRE(from != to || to_offset + bytes <= from_offset || from_offset + bytes <= to_offset);
    return copy(queue, within(to, to_offset, bytes), within(from, from_offset, bytes), bytes, NULL,
                false, count || events || event);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code)
{
    LOCKED;
    REQUIRE(count == 1 && !lengths && strstr(*sources, "#pragma OPENCL FP_CONTRACT OFF"));
    return create(FAILS(), PROGRAM, context, *sources, strlen(*sources), code);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *user)
{
    LOCKED;
    REQUIRE(known(program, PROGRAM) && count == 1 && !notify && !user);
    REQUIRE(*devices != platforms || !strstr(options, "correctly-rounded"));
    note_options(&options, 1);
    return FAILS() || stand_in.log ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_uint what, ANSWER)
{
    LOCKED;
    REQUIRE(known(program, PROGRAM) && device && what == CL_PROGRAM_BUILD_LOG);
    return GIVE_TEXT(stand_in.log ? stand_in.log : "");
}

cl_int clReleaseProgram(cl_program program)
{
    return release(program, PROGRAM);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    LOCKED;
    REQUIRE(strstr(known(program, PROGRAM)->data, name));
    return create(FAILS(), KERNEL, program, NULL, 0, code);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint what, ANSWER)
{
    LOCKED;
    REQUIRE(known(kernel, KERNEL) && device && what == CL_KERNEL_WORK_GROUP_SIZE);
    return FAILS() ? CL_OUT_OF_RESOURCES : GIVE(size_t, (size_t)stand_in.kernel_threads);
}

/* No other thread may touch a kernel between its first argument and its launch. */
cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t bytes, const void *value)
{
    LOCKED;
    object *kernel = known(handle, KERNEL);
    REQUIRE(kernel->setter == (index ? &this_thread : NULL) && (bytes == 4 || bytes == 8) && value);
    kernel->setter = index < 2 && FAILS() ? NULL : &this_thread;
    return kernel->setter ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                              const size_t *offsets, const size_t *global, const size_t *local,
                              NO_EVENTS)
{
    LOCKED;
    object *kernel = known(handle, KERNEL);
    REQUIRE(known(queue, QUEUE) && kernel->setter == &this_thread && !count && !events && !event);
    REQUIRE(dimensions == 1 && !offsets && local && *global % *local == 0 && *global <= INT32_MAX);
    kernel->setter = NULL;
    if (FAILS()) {
        return CL_OUT_OF_RESOURCES;
    }
    queue_launch(NULL, NULL, (unsigned)(*global / *local), (unsigned)*local);
    return CL_SUCCESS;
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return release(kernel, KERNEL);
}
