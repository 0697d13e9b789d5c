/* NVIDIA's driver. Its devices are one. */
#define _GNU_SOURCE
#include "backends/cuda/device.h"
#include "machine.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <string.h>

#define PROTOTYPE(result, name, ...) result name(__VA_ARGS__);
NP_CUDA_FUNCTIONS(PROTOTYPE)

enum { LAUNCH_OUT_OF_RESOURCES = 701, UNKNOWN = 999, NOT_FOUND = 500 };

static bool is_started;
static object *primary;
static int retains;
static _Thread_local object *current;

#define IN_CONTEXT \
    LOCKED;        \
    REQUIRE(current &&current == primary)

static void *pointer_to(CUdeviceptr address, size_t bytes)
{
    void *pointer = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    holding(pointer, bytes, MEMORY);
    return pointer;
}

CUresult cuInit(unsigned flags)
{
    LOCKED;
    REQUIRE(flags == 0);
    is_started = true;
    return stand_in.devices ? stand_in.start_code : CUDA_ERROR_NO_DEVICE;
}

/* The real NVRTC asks the driver for its cache through this. */
CUresult cuGetExportTable(const void **table, const void *id);
CUresult cuGetExportTable(const void **table, const void *id)
{
    (void)id;
    *table = NULL;
    return NOT_FOUND;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = stand_in.cuda_version;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult code, const char **text)
{
    *text = code == CUDA_ERROR_OUT_OF_MEMORY  ? "out of memory"
            : code == LAUNCH_OUT_OF_RESOURCES ? "too many resources requested for launch"
                                              : NULL;
    return *text == NULL;
}

CUresult cuDeviceGetCount(int *count)
{
    LOCKED;
    REQUIRE(is_started);
    *count = stand_in.devices;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index)
{
    REQUIRE(index >= 0 && index < stand_in.devices);
    *device = 100 + index;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice device)
{
    (void)snprintf(name, (size_t)capacity, "Stand-in GPU %d", device - 100);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute what, CUdevice device)
{
    const int values[] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 48 * 1024,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 28,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = stand_in.architecture / 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = stand_in.architecture % 10};
    REQUIRE(device >= 100 && (size_t)what < sizeof values / sizeof *values);
    *value = values[what];
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
    REQUIRE(device >= 100);
    *bytes = (size_t)8 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    LOCKED;
    REQUIRE(device >= 100);
    if (FAILS()) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *context = primary = retains++ ? primary : make(CONTEXT, NULL, NULL, 0);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    LOCKED;
    REQUIRE(device >= 100 && retains > 0 && !current);
    if (--retains == 0) {
        destroy(primary);
        primary = NULL;
    }
    return CUDA_SUCCESS;
}

/* So every push must be popped before the next. */
CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    LOCKED;
    REQUIRE(!current);
    current = known(context, CONTEXT);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    IN_CONTEXT;
    *context = current;
    current = NULL;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    IN_CONTEXT;
    REQUIRE(flags == CU_STREAM_NON_BLOCKING);
    if (FAILS()) {
        return UNKNOWN;
    }
    *stream = make(QUEUE, primary, NULL, 0);
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream)
{
    IN_CONTEXT;
    if (!is_idle() && ++known(stream, QUEUE)->polls % 3 != 0) {
        return CUDA_ERROR_NOT_READY;
    }
    drain();
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    IN_CONTEXT;
    known(stream, QUEUE);
    stand_in.waits++;
    drain();
    return FAILS() ? UNKNOWN : CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    IN_CONTEXT;
    REQUIRE(retains > 1 || is_idle());
    destroy(known(stream, QUEUE));
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    IN_CONTEXT;
    REQUIRE(bytes > 0);
    if (FAILS() || stand_in.used + bytes > stand_in.memory) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    object *memory = make(MEMORY, primary, NULL, bytes);
    charge(memory);
    *address = (uintptr_t)memory->data;
    return CUDA_SUCCESS;
}

static CUresult free_memory(const void *address, object_kind kind)
{
    object *memory = holding(address, 1, kind);
    REQUIRE(memory->data == address);
    drain();
    destroy(memory);
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    IN_CONTEXT;
    return free_memory(pointer_to(address, 1), MEMORY);
}

CUresult cuMemHostAlloc(void **address, size_t bytes, unsigned flags)
{
    IN_CONTEXT;
    REQUIRE(bytes > 0 && flags == CU_MEMHOSTALLOC_PORTABLE);
    if (FAILS()) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *address = make(PINNED, primary, NULL, bytes)->data;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *address)
{
    IN_CONTEXT;
    return free_memory(address, PINNED);
}

static CUresult copy(void *to, const void *from, size_t bytes, const void *host, CUstream stream)
{
    known(stream, QUEUE);
    if (is_failing("cuMemcpy")) {
        return UNKNOWN;
    }
    queue_copy(to, from, bytes, host);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    IN_CONTEXT;
    return copy(pointer_to(to, bytes), from, bytes, from, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    IN_CONTEXT;
    return copy(to, pointer_to(from, bytes), bytes, to, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    IN_CONTEXT;
    REQUIRE(to + bytes <= from || from + bytes <= to);
    return copy(pointer_to(to, bytes), pointer_to(from, bytes), bytes, NULL, stream);
}

/* The stand-in's own kind, or the real NVRTC's machine code or PTX. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    IN_CONTEXT;
    if (FAILS()) {
        return UNKNOWN;
    }
    const emulated_image *own = image;
    const Elf64_Ehdr *cubin = image;
    if (strcmp(image, "own") == 0) {
        const char *source = (const char *)(own + 1);
        *module = make(PROGRAM, primary, source, strlen(source));
        ((object *)*module)->library = own->library;
    } else if (strncmp(image, ELFMAG, SELFMAG) == 0) {
        REQUIRE(cubin->e_machine == EM_CUDA);
        *module = make(PROGRAM, primary, image, cubin->e_shoff);
    } else {
        REQUIRE(strstr(image, ".target sm_"));
        *module = make(PROGRAM, primary, image, strlen(image));
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    IN_CONTEXT;
    REQUIRE(is_idle());
    object *program = known(module, PROGRAM);
    if (program->library) {
        dlclose(program->library);
    }
    destroy(program);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    IN_CONTEXT;
    object *program = known(module, PROGRAM);
    if (FAILS() || !memmem(program->data, program->bytes, name, strlen(name))) {
        return NOT_FOUND;
    }
    object *kernel = *function = make(KERNEL, program, NULL, 0);
    if (program->library) {
        char entry[64];
        (void)snprintf(entry, sizeof entry, "enter_%s", name);
        void *address = dlsym(program->library, entry);
        REQUIRE(address);
        memcpy((void *)&kernel->entry, (const void *)&address, sizeof address);
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute what, CUfunction function)
{
    IN_CONTEXT;
    REQUIRE(known(function, KERNEL) && what == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    *value = stand_in.kernel_threads;
    return FAILS() ? UNKNOWN : CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups, unsigned groups_y, unsigned groups_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned shared_bytes, CUstream stream, void **arguments, void **extra)
{
    IN_CONTEXT;
    REQUIRE(groups_y == 1 && groups_z == 1 && threads_y == 1 && threads_z == 1);
    REQUIRE(known(stream, QUEUE) && shared_bytes == 0 && arguments && !extra);
    if (FAILS()) {
        return LAUNCH_OUT_OF_RESOURCES;
    }
    queue_launch(known(function, KERNEL), arguments, groups, threads);
    return CUDA_SUCCESS;
}
