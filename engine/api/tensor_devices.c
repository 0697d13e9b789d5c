/* Putting tensors on devices. */
#include "base/context.h"
#include "base/devices.h"
#include "base/tensor_device.h"
#include <string.h>

static neap_status find(neap_context *context, const char *name, const void *source,
                        neap_tensor **place, np_device **device, neap_error *error)
{
    if (!source || !place) {
        neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                       "a tensor on a device needs a source and a place for the result");
        return NEAP_ERROR_ARGUMENT;
    }
    *place = NULL;
    const neap_device *found = NULL;
    neap_status status = neap_device_find(context, name, &found, error);
    *device = np_device_of(found);
    return status;
}

neap_status neap_tensor_create_on(neap_context *context, const char *name, const neap_spec *spec,
                                  neap_tensor **tensor, neap_error *error)
{
    np_device *device;
    neap_status status = find(context, name, spec, tensor, &device, error);
    status = status ? status : np_tensor_allocate_on(device, spec, tensor, error);
    if (status != NEAP_OK) {
        return status;
    }
    memset(neap_tensor_edit(*tensor), 0, (*tensor)->bytes);
    status = np_tensor_push(*tensor, error);
    if (status != NEAP_OK) {
        neap_tensor_release(*tensor);
        *tensor = NULL;
    }
    return status;
}

neap_status neap_tensor_to(neap_context *context, neap_tensor *tensor, const char *name,
                           neap_tensor **result, neap_error *error)
{
    np_device *device;
    neap_status status = find(context, name, tensor, result, &device, error);
    if (status != NEAP_OK) {
        return status;
    }
    if (tensor->mirror ? tensor->mirror->block.device == device : !device->calls) {
        *result = neap_tensor_retain(tensor);
        return NEAP_OK;
    }
    return np_tensor_move(tensor, device, result, error);
}
