#include "formats/onnx/in_place.h"

#include "base/tensor.h"
#include <string.h>

/* Smaller ones are copied, and so get a cache line's alignment. */
enum { LEAST_BYTES = 16384 };

static void release_tensor(void *tensor)
{
    neap_tensor_release(tensor);
}

/* `release` is called even if this raises. */
static neap_tensor *wrap_in(np_region *region, neap_context *context, const neap_spec *spec,
                            void *data, void (*release)(void *owner), void *owner)
{
    neap_tensor *tensor;
    neap_wrap_options options = {sizeof options, .release = release, .user = owner};
    neap_status status =
        neap_tensor_wrap(context, spec, data, &options, &tensor, region->trap->error);
    if (status != NEAP_OK) {
        release(owner);
        np_propagate(region->trap, status);
    }
    return np_tensor_adopt(region, tensor);
}

neap_tensor *np_onnx_own_file(np_region *region, neap_context *context, void *contents,
                              size_t bytes)
{
    return wrap_in(region, context, &(neap_spec){NEAP_U8, 1, {(int64_t)bytes}}, contents, neap_free,
                   contents);
}

bool np_onnx_is_mostly_weights(const np_onnx_model *model, const neap_tensor *file)
{
    size_t staying = 0;
    for (size_t i = 0; i < model->initializers.count; i++) {
        size_t bytes = model->initializers.items[i].raw_bytes;
        staying += bytes >= LEAST_BYTES ? bytes : 0;
    }
    return staying >= file->bytes / 4 * 3;
}

/* The file aligns nothing, so the elements move back over the start of their own message. */
neap_tensor *np_onnx_leave_tensor(const np_onnx_tensor *tensor, neap_context *context,
                                  neap_tensor *file)
{
    neap_spec spec;
    const unsigned char *raw =
        tensor->raw_bytes >= LEAST_BYTES ? np_onnx_raw_elements(tensor, &spec) : NULL;
    size_t excess = raw ? (uintptr_t)raw % neap_type_size(spec.type) : 0;
    if (!raw || excess > (size_t)(raw - tensor->message.at)) {
        return NULL;
    }
    char *elements = file->data + (raw - tensor->message.file) - excess;
    if (excess > 0) {
        memmove(elements, raw, tensor->raw_bytes);
    }
    return wrap_in(tensor->message.region, context, &spec, elements, release_tensor,
                   neap_tensor_retain(file));
}
