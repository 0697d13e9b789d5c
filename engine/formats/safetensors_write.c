#include "formats/safetensors.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_ELEMENT = 8 };

typedef struct writer {
    neap_context *context;
    const char *path;
    const neap_named_tensor *tensors;
    size_t count;
} writer;

static void check_names(np_region *region, writer *out)
{
    np_table names = {0};
    for (size_t i = 0; i < out->count; i++) {
        if (!out->tensors || !out->tensors[i].name || !out->tensors[i].tensor) {
            np_raise(region->trap, NEAP_ERROR_ARGUMENT, "tensor %zu or its name is NULL", i);
        }
        const char *name = out->tensors[i].name;
        if (strcmp(name, NP_METADATA_KEY) == 0) {
            np_raise(region->trap, NEAP_ERROR_NAME, "the format reserves the name '%s'", name);
        }
        if (!np_add_once(&names, region, name, strlen(name), out)) {
            np_raise(region->trap, NEAP_ERROR_NAME, "two tensors are named '%s'", name);
        }
    }
}

static void add_entry(np_text *header, const neap_named_tensor *named, size_t offset)
{
    const neap_spec *spec = &named->tensor->spec;
    if (!np_json_add_string(header, named->name)) {
        np_raise(header->region->trap, NEAP_ERROR_NAME, "the name '%s' is not UTF-8", named->name);
    }
    np_text_print(header, ":{\"dtype\":\"%s\",\"shape\":[", np_stored_type_name(spec->type));
    for (int axis = 0; axis < spec->rank; axis++) {
        np_text_print(header, "%s%" PRId64, axis ? "," : "", spec->shape[axis]);
    }
    np_text_print(header, "],\"data_offsets\":[%zu,%zu]}", offset,
                  offset + neap_tensor_bytes(named->tensor));
}

/* The widest elements go first, so that all are aligned for readers that map the file. */
static void lay_out(np_region *region, const writer *out, neap_bytes *parts, size_t *offsets)
{
    size_t offset = 0;
    for (size_t width = WIDEST_ELEMENT; width > 0; width /= 2) {
        for (size_t i = 0; i < out->count; i++) {
            const neap_tensor *tensor = out->tensors[i].tensor;
            if (neap_type_size(tensor->spec.type) == width) {
                *parts++ = (neap_bytes){np_row_major(region, tensor), neap_tensor_bytes(tensor)};
                offsets[i] = offset;
                offset += neap_tensor_bytes(tensor);
            }
        }
    }
}

static void write_file(np_region *region, void *argument)
{
    writer *out = argument;
    check_names(region, out);
    neap_bytes *parts = NP_NEW(region, neap_bytes, out->count + 2);
    size_t *offsets = NP_NEW(region, size_t, out->count);
    lay_out(region, out, parts + 2, offsets);

    np_text header = {.region = region};
    np_text_add(&header, "{", 1);
    for (size_t i = 0; i < out->count; i++) {
        np_text_add(&header, ",", i > 0);
        add_entry(&header, &out->tensors[i], offsets[i]);
    }
    np_text_add(&header, "}", 1);
    while (header.length % WIDEST_ELEMENT != 0) {
        np_text_add(&header, " ", 1);
    }
    uint64_t length = header.length;
    parts[0] = (neap_bytes){&length, NP_HEADER_LENGTH_BYTES};
    parts[1] = (neap_bytes){header.chars, header.length};
    np_check(region->trap,
             neap_file_write(out->context, out->path, parts, out->count + 2, region->trap->error));
}

neap_status neap_safetensors_write(neap_context *context, const char *path,
                                   const neap_named_tensor *tensors, size_t count,
                                   neap_error *error)
{
    writer out = {context, path, tensors, count};
    return np_tensor_file_protect(context, path, write_file, &out, error);
}
