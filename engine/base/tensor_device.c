#include "base/tensor_device.h"

#include "base/context.h"

static void release_mirror(void *object)
{
    np_mirror *mirror = object;
    neap_context *context = (neap_context *)mirror->block.device->context;
    np_block_release(&mirror->block);
    neap_free(mirror);
    neap_context_release(context);
}

neap_status np_tensor_allocate_on(np_device *device, const neap_spec *spec, neap_tensor **tensor,
                                  neap_error *error)
{
    neap_context *context = (neap_context *)device->context;
    if (!device->calls) {
        return np_tensor_allocate(context->heap, spec, tensor, error);
    }
    *tensor = NULL;
    int64_t count;
    void *memory;
    neap_status status = np_spec_measure(spec, &count, error);
    status = status ? status : np_heap_allocate(context->heap, sizeof(np_mirror), &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    np_mirror *mirror = memory;
    *mirror = (np_mirror){{device}};
    neap_context_retain(context);
    status = np_block_reserve(&mirror->block, (size_t)count * neap_type_size(spec->type), error);
    if (status == NEAP_OK) {
        status = device->about.kind == NEAP_DEVICE_CPU
                     ? neap_tensor_wrap(context, spec, mirror->block.handle, NULL, tensor, error)
                     : np_tensor_allocate(context->heap, spec, tensor, error);
    }
    if (!*tensor) {
        release_mirror(mirror);
        return status;
    }
    (*tensor)->user = (*tensor)->mirror = mirror;
    (*tensor)->release = release_mirror;
    return NEAP_OK;
}

static neap_status level(const neap_tensor *tensor, np_newer newer, neap_error *error)
{
    return np_tensor_home(tensor)
               ? np_mirror_level(tensor->mirror, newer, tensor->data, 0, tensor->bytes, error)
               : NEAP_OK;
}

neap_status neap_tensor_fetch(const neap_tensor *tensor, neap_error *error)
{
    return level(tensor, NP_DEVICE_NEWER, error);
}

neap_status np_tensor_push(const neap_tensor *tensor, neap_error *error)
{
    return level(tensor, NP_HOST_NEWER, error);
}

void np_tensor_take_to_host(const neap_tensor *tensor, bool writes)
{
    neap_error error;
    if (neap_tensor_fetch(tensor, &error) != NEAP_OK) {
        neap_context_log(tensor->mirror->block.device->context, NEAP_LOG_WARNING, "%s",
                         error.message);
    } else if (writes) {
        tensor->mirror->newer = NP_HOST_NEWER;
    }
}

/* Straight from where the newest elements are, if there is a way. */
static neap_status fill(neap_tensor *copy, const neap_tensor *tensor, neap_error *error)
{
    np_device *from = np_tensor_home(tensor), *to = np_tensor_home(copy);
    const bool is_there = from && tensor->mirror->newer == NP_DEVICE_NEWER;
    const neap_buffer place = to         ? np_block_at(&copy->mirror->block, 0)
                              : is_there ? np_host_buffer(from, copy->data)
                                         : (neap_buffer){0};
    if (to) {
        copy->mirror->newer = NP_DEVICE_NEWER;
    }
    if (is_there && (!to || np_route_find(from, to))) {
        return np_transfer_now(place, np_block_at(&tensor->mirror->block, 0), copy->bytes, error);
    }
    neap_status status = neap_tensor_fetch(tensor, error);
    if (status != NEAP_OK) {
        return status;
    }
    if (to && tensor->contiguous) {
        return np_transfer_now(place, np_host_buffer(to, tensor->data), copy->bytes, error);
    }
    neap_tensor_copy_out(tensor, copy->data);
    if (to) {
        copy->mirror->newer = NP_HOST_NEWER;
    }
    return np_tensor_push(copy, error);
}

neap_status np_tensor_move(const neap_tensor *tensor, np_device *device, neap_tensor **result,
                           neap_error *error)
{
    np_tensor_note_read(tensor);
    neap_status status = np_tensor_allocate_on(device, &tensor->spec, result, error);
    status = *result ? fill(*result, tensor, error) : status;
    if (status != NEAP_OK) {
        neap_tensor_release(*result);
        *result = NULL;
    }
    return status;
}
