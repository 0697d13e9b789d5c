#include "base/transfer.h"

#include "base/context.h"
#include "base/devices.h"

neap_status np_route_add(np_device *from, const np_route *route, neap_error *error)
{
    void *memory;
    neap_status status = np_heap_allocate(from->context->heap, sizeof *route, &memory, error);
    if (status == NEAP_OK) {
        np_route *added = memory;
        *added = *route;
        added->next = from->routes;
        while (!atomic_compare_exchange_weak(&from->routes, &added->next, added)) {
        }
    }
    return status;
}

const np_route *np_route_find(const np_device *from, const np_device *to)
{
    const np_route *route = from->routes;
    while (route && route->to != to) {
        route = route->next;
    }
    return route;
}

void np_routes_free(np_device *from)
{
    for (np_route *route = from->routes, *next; route; route = next) {
        next = route->next;
        neap_free(route);
    }
}

neap_buffer np_host_buffer(const np_device *any, const void *address)
{
    return (neap_buffer){&any->context->devices->cpu.about, (void *)address};
}

static np_device *carrier(const neap_buffer *to, const neap_buffer *from)
{
    return np_device_of(np_is_addressable(to) ? from->device : to->device);
}

neap_status np_transfer(neap_buffer to, neap_buffer from, size_t bytes, neap_error *error)
{
    if (bytes == 0) {
        return NEAP_OK;
    }
    np_device *source = np_device_of(from.device), *destination = np_device_of(to.device);
    const np_route *route = np_route_find(source, destination);
    if (!route) {
        const np_device *device = carrier(&to, &from);
        return device->calls->copy(device->user, &to, &from, bytes, error);
    }
    neap_status status = np_device_wait(source, NULL, error);
    status = status ? status : np_device_wait(destination, NULL, error);
    if (status != NEAP_OK) {
        return status;
    }
    neap_error said;
    status = route->copy(route->user, &to, &from, bytes, np_blank(&said));
    return np_callback_outcome(to.device->name, "copying", status, &said, error);
}

neap_status np_transfer_now(neap_buffer to, neap_buffer from, size_t bytes, neap_error *error)
{
    neap_status status = np_transfer(to, from, bytes, error);
    return status ? status : np_device_wait(carrier(&to, &from), NULL, error);
}

neap_status np_mirror_level(np_mirror *mirror, np_newer newer, void *host, size_t offset,
                            size_t bytes, neap_error *error)
{
    if (mirror->newer != newer) {
        return NEAP_OK;
    }
    np_device *device = mirror->block.device;
    const neap_buffer here = np_host_buffer(device, host);
    const neap_buffer there = np_block_at(&mirror->block, offset);
    neap_status status = NEAP_OK;
    pthread_mutex_lock(&device->copying);
    if (mirror->newer == newer) {
        status = newer == NP_HOST_NEWER ? np_transfer_now(there, here, bytes, error)
                                        : np_transfer_now(here, there, bytes, error);
        mirror->newer = status == NEAP_OK ? NP_NEITHER_NEWER : newer;
    }
    pthread_mutex_unlock(&device->copying);
    return status;
}
