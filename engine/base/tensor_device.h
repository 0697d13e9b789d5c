/* Tensors on devices. One in pinned memory has its elements there; any other also has room for
 * them at `data`. */
#ifndef NP_BASE_TENSOR_DEVICE_H
#define NP_BASE_TENSOR_DEVICE_H

#include "base/tensor.h"
#include "base/transfer.h"

/* Contiguous and uninitialised. The device may be the CPU. */
neap_status np_tensor_allocate_on(np_device *device, const neap_spec *spec, neap_tensor **tensor,
                                  neap_error *error);

/* The device whose own memory holds it, or NULL if the CPU can address it. */
static inline np_device *np_tensor_home(const neap_tensor *tensor)
{
    np_device *device = tensor->mirror ? tensor->mirror->block.device : NULL;
    return device && device->about.kind != NEAP_DEVICE_CPU ? device : NULL;
}

/* Brings the device's copy up to date. */
neap_status np_tensor_push(const neap_tensor *tensor, neap_error *error);

/* A copy on another device. */
neap_status np_tensor_move(const neap_tensor *tensor, np_device *device, neap_tensor **result,
                           neap_error *error);

#endif
