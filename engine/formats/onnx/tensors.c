#include "formats/onnx/external.h"
#include "formats/onnx/model.h"

#include "base/checked.h"
#include "base/tensor.h"
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are copied as they lie");

enum {
    DIMS = 1,
    DATA_TYPE = 2,
    FLOAT_DATA = 4,
    INT32_DATA = 5,
    INT64_DATA = 7,
    NAME = 8,
    RAW_DATA = 9,
    DOUBLE_DATA = 10,
    UINT64_DATA = 11,
    EXTERNAL_DATA = 13,
    DATA_LOCATION = 14
};

/* By ONNX's number. `field` holds the elements when they are not raw. */
static const struct {
    const char *name;
    neap_type type;
    uint64_t field;
} data_types[] = {
    {"undefined"},
    {"float", NEAP_F32, FLOAT_DATA},
    {"uint8", NEAP_U8, INT32_DATA},
    {"int8", NEAP_I8, INT32_DATA},
    {"uint16", NEAP_U16, INT32_DATA},
    {"int16", NEAP_I16, INT32_DATA},
    {"int32", NEAP_I32, INT32_DATA},
    {"int64", NEAP_I64, INT64_DATA},
    {"string"},
    {"bool", NEAP_BOOL, INT32_DATA},
    {"float16", NEAP_F16, INT32_DATA},
    {"double", NEAP_F64, DOUBLE_DATA},
    {"uint32", NEAP_U32, UINT64_DATA},
    {"uint64"},
    {"complex64"},
    {"complex128"},
    {"bfloat16"},
    {"float8e4m3fn"},
    {"float8e4m3fnuz"},
    {"float8e5m2"},
    {"float8e5m2fnuz"},
    {"uint4"},
    {"int4"},
    {"float4e2m1"},
    {"float8e8m0"},
    {"uint2"},
    {"int2"},
};

neap_type np_onnx_type(int64_t data_type)
{
    return (uint64_t)data_type < NP_COUNT(data_types) ? data_types[data_type].type : NEAP_NO_TYPE;
}

const char *np_onnx_type_name(int64_t data_type)
{
    return (uint64_t)data_type < NP_COUNT(data_types) ? data_types[data_type].name : "unknown";
}

np_onnx_tensor np_onnx_read_tensor(np_wire message)
{
    np_onnx_tensor tensor = {"", .message = message};
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == NAME) {
            tensor.name = np_wire_text(&field);
        } else if (field.number == DATA_TYPE) {
            tensor.data_type = np_wire_int(&field);
        } else if (field.number == RAW_DATA) {
            tensor.raw_bytes = np_wire_left(&field.payload);
        }
    }
    return tensor;
}

typedef struct storage {
    neap_spec spec;
    np_wire raw;
    bool is_external;
    np_onnx_external external;
} storage;

static void read_dims(neap_spec *spec, const np_wire_field *field)
{
    np_trap *trap = field->payload.region->trap;
    for (np_wire dims = np_wire_numbers(field, NP_WIRE_VARINT); np_wire_left(&dims) > 0;) {
        int64_t size = (int64_t)np_wire_take(&dims, NP_WIRE_VARINT);
        if (size < 0) {
            np_raise(trap, NEAP_ERROR_FORMAT, "the tensor has the negative size %lld",
                     (long long)size);
        }
        if (spec->rank == NEAP_MAX_RANK) {
            np_raise(trap, NEAP_ERROR_LIMIT, "the tensor passes the rank limit of %d",
                     NEAP_MAX_RANK);
        }
        spec->shape[spec->rank++] = size;
    }
}

static void read_external_entry(np_onnx_external *external, np_wire message)
{
    enum { KEY = 1, VALUE = 2 };
    const char *key = "";
    const char *value = "";
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == KEY) {
            key = np_wire_text(&field);
        } else if (field.number == VALUE) {
            value = np_wire_text(&field);
        }
    }
    if (strcmp(key, "location") == 0) {
        external->location = value;
    } else if (strcmp(key, "offset") == 0) {
        external->offset = value;
    } else if (strcmp(key, "length") == 0) {
        external->length = value;
    }
}

static storage read_storage(const np_onnx_tensor *tensor)
{
    storage stored = {{np_onnx_type(tensor->data_type)}, .external = {""}};
    np_wire message = tensor->message;
    stored.raw.at = stored.raw.end = message.end;
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number == DIMS) {
            read_dims(&stored.spec, &field);
        } else if (field.number == RAW_DATA) {
            stored.raw = np_wire_bytes(&field);
        } else if (field.number == EXTERNAL_DATA) {
            read_external_entry(&stored.external, np_wire_bytes(&field));
        } else if (field.number == DATA_LOCATION) {
            stored.is_external = np_wire_int(&field) != 0;
        }
    }
    return stored;
}

/* Counts the elements in the type's own field, and stores them unless `elements` is NULL. */
static int64_t read_typed(const np_onnx_tensor *tensor, char *elements)
{
    uint64_t number = data_types[tensor->data_type].field;
    np_wire_type type = number == FLOAT_DATA    ? NP_WIRE_FIXED32
                        : number == DOUBLE_DATA ? NP_WIRE_FIXED64
                                                : NP_WIRE_VARINT;
    size_t size = neap_type_size(np_onnx_type(tensor->data_type));
    int64_t count = 0;
    np_wire message = tensor->message;
    for (np_wire_field field; np_wire_next(&message, &field);) {
        if (field.number != number) {
            continue;
        }
        for (np_wire numbers = np_wire_numbers(&field, type); np_wire_left(&numbers) > 0; count++) {
            uint64_t bits = np_wire_take(&numbers, type);
            if (elements) {
                memcpy(elements + (size_t)count * size, &bits, size);
            }
        }
    }
    return count;
}

static void expect_amount(np_trap *trap, const neap_spec *spec, int64_t needed, int64_t present,
                          const char *unit)
{
    if (present != needed) {
        char text[NEAP_SPEC_TEXT];
        np_raise(trap, NEAP_ERROR_FORMAT, "a tensor of %s needs %lld %s, but has %lld",
                 neap_spec_format(spec, text, sizeof text), (long long)needed, unit,
                 (long long)present);
    }
}

const unsigned char *np_onnx_raw_elements(const np_onnx_tensor *tensor, neap_spec *spec)
{
    storage stored = read_storage(tensor);
    *spec = stored.spec;
    int64_t count = 0;
    bool fits = !stored.is_external && np_spec_measure(spec, &count, NULL) == NEAP_OK &&
                (size_t)count * neap_type_size(spec->type) == np_wire_left(&stored.raw);
    return fits ? stored.raw.at : NULL;
}

neap_tensor *np_onnx_load_tensor(const np_onnx_tensor *tensor, const char *path, np_table *loans,
                                 neap_graph *graph)
{
    np_region *region = tensor->message.region;
    storage stored = read_storage(tensor);
    int64_t count = 0;
    if (np_spec_measure(&stored.spec, &count, NULL) != NEAP_OK) {
        char text[NEAP_SPEC_TEXT];
        np_raise(region->trap, NEAP_ERROR_FORMAT, "a tensor of %s is too large for any file",
                 neap_spec_format(&stored.spec, text, sizeof text));
    }
    int64_t bytes = count * (int64_t)neap_type_size(stored.spec.type);
    if (stored.is_external) {
        return np_onnx_load_external(region, &stored.external, &stored.spec, bytes, path, loans,
                                     graph);
    }
    size_t raw_bytes = np_wire_left(&stored.raw);
    if (raw_bytes > 0) {
        expect_amount(region->trap, &stored.spec, bytes, (int64_t)raw_bytes, "bytes");
    } else {
        expect_amount(region->trap, &stored.spec, count, read_typed(tensor, NULL), "elements");
    }
    neap_tensor *loaded = np_tensor_in(region, &stored.spec);
    if (raw_bytes > 0) {
        memcpy(loaded->data, stored.raw.at, raw_bytes);
    } else {
        read_typed(tensor, loaded->data);
    }
    return loaded;
}
