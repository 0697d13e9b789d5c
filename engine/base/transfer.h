/* Copies between the memories of devices. */
#ifndef NP_BASE_TRANSFER_H
#define NP_BASE_TRANSFER_H

#include "base/device.h"

/* A way from one device to another that the host has registered. It is done when it returns. */
typedef struct np_route {
    const np_device *to;
    neap_status (*copy)(void *user, const neap_buffer *to, const neap_buffer *from, size_t bytes,
                        neap_error *error);
    void *user;
    struct np_route *next;
} np_route;

/* It takes the place of an earlier one for the pair. */
neap_status np_route_add(np_device *from, const np_route *route, neap_error *error);
const np_route *np_route_find(const np_device *from, const np_device *to);
void np_routes_free(np_device *from);

/* The CPU's memory at this address. */
neap_buffer np_host_buffer(const np_device *any, const void *address);

/* Queues a copy on the device that it concerns. Two devices need a route between them. */
neap_status np_transfer(neap_buffer to, neap_buffer from, size_t bytes, neap_error *error);

/* The same, and waits for it. */
neap_status np_transfer_now(neap_buffer to, neap_buffer from, size_t bytes, neap_error *error);

/* Elements that have a place on a device, and one in the CPU's memory. */
typedef enum np_newer { NP_NEITHER_NEWER, NP_HOST_NEWER, NP_DEVICE_NEWER } np_newer;

typedef struct np_mirror {
    np_block block;
    _Atomic np_newer newer;
} np_mirror;

/* Copies from the `newer` side to the other, if that side is newer. Readers may meet here. */
neap_status np_mirror_level(np_mirror *mirror, np_newer newer, void *host, size_t offset,
                            size_t bytes, neap_error *error);

#endif
