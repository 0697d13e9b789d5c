/* What a tensor tells about itself. */
#include "base/tensor_device.h"

const neap_spec *neap_tensor_spec(const neap_tensor *tensor)
{
    return &tensor->spec;
}

const int64_t *neap_tensor_strides(const neap_tensor *tensor)
{
    return tensor->strides;
}

int64_t neap_tensor_count(const neap_tensor *tensor)
{
    return tensor->count;
}

size_t neap_tensor_bytes(const neap_tensor *tensor)
{
    return tensor->bytes;
}

bool neap_tensor_is_contiguous(const neap_tensor *tensor)
{
    return tensor->contiguous;
}

bool neap_tensor_is_read_only(const neap_tensor *tensor)
{
    return tensor->read_only;
}

const char *neap_tensor_device(const neap_tensor *tensor)
{
    return tensor->mirror ? tensor->mirror->block.device->about.name : "cpu";
}

const void *neap_tensor_data(const neap_tensor *tensor)
{
    np_tensor_begin_use(tensor, false);
    return tensor->data;
}

void *neap_tensor_edit(neap_tensor *tensor)
{
    if (tensor->read_only) {
        return NULL;
    }
    tensor->version++;
    np_tensor_begin_use(tensor, true);
    return tensor->data;
}
