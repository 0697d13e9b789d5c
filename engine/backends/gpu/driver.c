#include "backends/gpu/driver.h"

#include "backends/gpu/gpu.h"
#include "backends/gpu/programs.h"
#include "base/devices.h"
#include <stdio.h>
#include <string.h>

static neap_status add_gpu(neap_context *context, const np_gpu_finding *found, const char *name,
                           np_device **added, neap_error *error)
{
    void *memory;
    neap_status status = np_heap_allocate(context->heap, found->size, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_gpu *gpu = memcpy(memory, found->gpu, found->size);
    gpu->heap = context->heap;
    pthread_mutex_init(&gpu->lock, NULL);
    np_device draft = {found->about, found->calls, gpu, &np_gpu_backend,
                       .most_allocation = found->most_allocation};
    draft.about.name = name;
    draft.about.kind = NEAP_DEVICE_GPU;
    status = np_device_add(context, &draft, &gpu->device, error);
    *added = gpu->device;
    if (status != NEAP_OK) {
        np_gpu_close(gpu);
        neap_free(gpu);
    }
    return status;
}

neap_status np_gpu_add(neap_context *context, const np_gpu_finding *found, neap_error *error)
{
    const neap_device *about = &found->about;
    char name[32];
    (void)snprintf(name, sizeof name, "%s:%d", about->name, about->index);
    np_device *device = np_device_named(context->devices, name);
    neap_status status = device ? NEAP_OK : add_gpu(context, found, name, &device, error);
    (void)snprintf(name, sizeof name, "%s-pinned:%d", about->name, about->index);
    if (status != NEAP_OK || np_device_named(context->devices, name)) {
        return status;
    }
    const np_device draft = {{name, about->description, NEAP_DEVICE_CPU, NEAP_PINNED_MEMORY,
                              about->index, .memory_bytes = context->cpu.memory_bytes},
                             found->pinned_calls,
                             device->user,
                             .host = device,
                             .most_allocation = found->most_allocation};
    np_device *pinned = NULL;
    status = np_device_add(context, &draft, &pinned, error);
    device->staging = found->shares_memory ? NULL : pinned;
    return status;
}

void np_gpu_close(np_gpu *gpu)
{
    np_gpu_trim_programs(gpu, 0);
    pthread_mutex_destroy(&gpu->lock);
}

neap_status np_gpu_fail(const np_gpu *gpu, neap_status status, const char *deed, const char *why,
                        int code, neap_error *error)
{
    return neap_error_set(error, status, NULL, "%s%s: cannot %s: %s (%d)",
                          status == NEAP_ERROR_MEMORY ? "out of memory on " : "",
                          gpu->device->about.name, deed, why, code);
}

neap_status np_gpu_fail_build(const np_gpu *gpu, const char *log, size_t bytes, neap_error *error)
{
    enum { MOST_SHOWN = 4000 };
    while (bytes > 0 && (log[bytes - 1] == '\0' || log[bytes - 1] == '\n')) {
        bytes--;
    }
    return neap_error_set(error, NEAP_ERROR_SYSTEM, NULL,
                          "%s: cannot build a kernel; NEAP_JIT_DUMP=FOLDER saves its source. The "
                          "compiler says%s%.*s",
                          gpu->device->about.name, bytes ? ":\n" : " nothing",
                          bytes < MOST_SHOWN ? (int)bytes : MOST_SHOWN, bytes ? log : "");
}
