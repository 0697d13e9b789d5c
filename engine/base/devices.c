#include "base/devices.h"

#include "base/context.h"
#include "base/text.h"
#include "base/transfer.h"
#include <string.h>

neap_status np_devices_create(neap_context *context, neap_error *error)
{
    void *memory;
    neap_status status = np_heap_allocate(context->heap, sizeof(np_devices), &memory, error);
    if (status == NEAP_OK) {
        np_devices *made = context->devices = memset(memory, 0, sizeof *made);
        made->cpu.about =
            (neap_device){"cpu", context->cpu.name, .memory_bytes = context->cpu.memory_bytes};
        made->cpu.context = context;
        pthread_mutex_init(&made->lock, NULL);
    }
    return status;
}

/* Pinned memory goes first, while the device that it belongs to is open. */
static void close_from(np_device *device)
{
    if (!device) {
        return;
    }
    close_from(device->next);
    np_routes_free(device);
    if (device->calls->close) {
        device->calls->close(device->user);
    }
    pthread_mutex_destroy(&device->lock);
    pthread_mutex_destroy(&device->copying);
    neap_free(device);
}

void np_devices_destroy(np_devices *devices)
{
    if (!devices) {
        return;
    }
    for (np_device *device = devices->cpu.next; device; device = device->next) {
        np_device_trim(device, 0);
    }
    close_from(devices->cpu.next);
    np_routes_free(&devices->cpu);
    pthread_mutex_destroy(&devices->lock);
    neap_free(devices);
}

np_device *np_device_named(np_devices *devices, const char *name)
{
    np_device *device = &devices->cpu;
    while (device && !np_same_word(device->about.name, name)) {
        device = device->next;
    }
    return device;
}

neap_status np_device_add(neap_context *context, const np_device *draft, np_device **added,
                          neap_error *error)
{
    np_devices *devices = context->devices;
    if (np_device_named(devices, draft->about.name)) {
        return neap_error_set(error, NEAP_ERROR_NAME, NULL, "there is a device '%s' already",
                              draft->about.name);
    }
    const char *description = draft->about.description ? draft->about.description : "";
    const size_t name_bytes = strlen(draft->about.name) + 1, text_bytes = strlen(description) + 1;
    void *memory;
    neap_status status =
        np_heap_allocate(context->heap, sizeof *draft + name_bytes + text_bytes, &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_device *device = *added = memcpy(memory, draft, sizeof *draft);
    char *texts = (char *)(device + 1);
    device->about.name = memcpy(texts, draft->about.name, name_bytes);
    device->about.description = memcpy(texts + name_bytes, description, text_bytes);
    device->context = devices->cpu.context;
    pthread_mutex_init(&device->lock, NULL);
    pthread_mutex_init(&device->copying, NULL);
    np_device *last = &devices->cpu;
    while (last->next) {
        last = last->next;
    }
    last->next = device;
    return NEAP_OK;
}

neap_status np_device_open(np_device *device, neap_error *error)
{
    neap_status status = device->host ? np_device_open(device->host, error) : NEAP_OK;
    pthread_mutex_lock(&device->lock);
    if (status == NEAP_OK && !device->is_open && device->calls->open) {
        status = device->calls->open(device->user, error);
    }
    device->is_open = status == NEAP_OK;
    pthread_mutex_unlock(&device->lock);
    return status;
}

neap_status np_device_wait(np_device *device, bool *is_done, neap_error *error)
{
    device = device->host ? device->host : device;
    if (is_done) {
        *is_done = true;
    }
    return device->calls && device->calls->wait ? device->calls->wait(device->user, is_done, error)
                                                : NEAP_OK;
}

neap_status np_callback_outcome(const char *device, const char *what, neap_status status,
                                const neap_error *said, neap_error *error)
{
    if (status == NEAP_OK) {
        return status;
    }
    return neap_error_set(error, status, NULL, "%s: %s failed: %s", device, what,
                          said->message[0]              ? said->message
                          : status == NEAP_ERROR_MEMORY ? "out of memory"
                                                        : neap_status_name(status));
}

const char *neap_device_kind_name(neap_device_kind kind)
{
    static const char *const names[] = {"cpu", "gpu", "fpga", "npu"};
    return (unsigned)kind <= NEAP_DEVICE_NPU ? names[kind] : "?";
}
