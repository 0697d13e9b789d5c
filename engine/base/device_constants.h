/* Constants on a device. Plans that need the same large one share it. */
#ifndef NP_BASE_DEVICE_CONSTANTS_H
#define NP_BASE_DEVICE_CONSTANTS_H

#include "base/device.h"
#include "base/region.h"

/* It stays until `holder` is cleared, and raises on that region's trap. */
const np_block *np_device_constant(np_device *device, np_region *holder, const void *data,
                                   size_t bytes);

#endif
