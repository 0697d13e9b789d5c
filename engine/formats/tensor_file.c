#include "formats/tensor_file.h"

#include "base/context.h"

#include <neap/device.h>
#include <string.h>

typedef struct protected_call {
    np_region region;
    void (*body)(np_region *region, void *argument);
    void *argument;
} protected_call;

static void call_body(void *argument)
{
    protected_call *call = argument;
    call->body(&call->region, call->argument);
}

neap_status np_tensor_file_protect(neap_context *context, const char *path,
                                   void (*body)(np_region *region, void *argument), void *argument,
                                   neap_error *error)
{
    neap_site site = {.file = path};
    if (!context) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, &site, "the context is NULL");
    }
    np_trap trap = {.error = error, .site = &site};
    protected_call call = {{.heap = context->heap, .trap = &trap}, body, argument};
    neap_status status = np_protect(&trap, call_body, &call);
    np_region_free(&call.region);
    return status;
}

uint64_t np_little_endian(const void *bytes, size_t count)
{
    uint64_t value = 0;
    memcpy(&value, bytes, count);
    return value;
}

size_t np_stored_bytes(np_trap *trap, const neap_spec *spec)
{
    int64_t count = 0;
    if (np_spec_measure(spec, &count, NULL) != NEAP_OK) {
        char text[NEAP_SPEC_TEXT];
        np_raise(trap, NEAP_ERROR_FORMAT, "the header's %s is too large for any file",
                 neap_spec_format(spec, text, sizeof text));
    }
    return (size_t)count * neap_type_size(spec->type);
}

const void *np_row_major(np_region *region, const neap_tensor *tensor)
{
    np_check(region->trap, neap_tensor_fetch(tensor, region->trap->error));
    if (tensor->contiguous) {
        return neap_tensor_data(tensor);
    }
    void *copy = np_region_bulk(region, neap_tensor_bytes(tensor));
    neap_tensor_copy_out(tensor, copy);
    return copy;
}
