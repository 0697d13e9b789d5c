/* A context's devices, which derived contexts share. The list only ever grows. */
#ifndef NP_BASE_DEVICES_H
#define NP_BASE_DEVICES_H

#include "base/device.h"
#include "base/heap.h"

enum { NP_DRIVER_COUNT = 2, NP_DEVICE_NAMES_TEXT = 256 };

typedef struct np_devices {
    np_device cpu;                     /* the others follow it */
    char chosen[NP_DEVICE_NAMES_TEXT]; /* the context's own */

    pthread_mutex_t lock; /* held while a driver or a back end is added */
    struct {
        bool is_loaded;
        char absence[512]; /* empty if it found devices */
    } drivers[NP_DRIVER_COUNT];
} np_devices;

neap_status np_devices_create(neap_context *context, neap_error *error);
void np_devices_destroy(np_devices *devices);

/* By its whole name, in any letter case; or NULL. */
np_device *np_device_named(np_devices *devices, const char *name);

static inline np_device *np_device_of(const neap_device *about)
{
    return (np_device *)about;
}

#endif
