#include "formats/safetensors.h"

#include "formats/kinds.h"
#include <inttypes.h>
#include <string.h>

struct neap_bundle {
    np_region region;
    neap_named_tensor *tensors;
    size_t count;
};

typedef struct entry {
    const char *name;
    neap_spec spec;
    bool is_bf16;
    int64_t begin, end; /* within the data */
} entry;

typedef struct reader {
    neap_context *context;
    const char *path;
    np_json json;
    int64_t data_bytes;
    NP_LIST(entry) entries;
    neap_bundle *bundle;
} reader;

static void read_type(np_json *json, entry *tensor)
{
    const char *name = np_json_string(json);
    tensor->is_bf16 = strcmp(name, "BF16") == 0;
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        if (strcmp(tensor->is_bf16 ? "F32" : name, np_stored_type_name(type)) == 0) {
            tensor->spec.type = type;
            return;
        }
    }
    np_raise(json->region->trap, NEAP_ERROR_UNSUPPORTED,
             "tensor '%s' has the type %s, which is not supported", tensor->name, name);
}

static void read_shape(np_json *json, entry *tensor)
{
    for (size_t axis = 0; np_json_element(json, axis); axis++) {
        if (axis == NEAP_MAX_RANK) {
            np_raise(json->region->trap, NEAP_ERROR_LIMIT,
                     "the rank of tensor '%s' is above the limit of %d", tensor->name,
                     NEAP_MAX_RANK);
        }
        tensor->spec.shape[tensor->spec.rank++] = np_json_count(json);
    }
}

static void read_offsets(np_json *json, entry *tensor)
{
    size_t count = 0;
    for (; np_json_element(json, count); count++) {
        tensor->begin = tensor->end;
        tensor->end = np_json_count(json);
    }
    if (count != 2 || tensor->begin > tensor->end) {
        np_raise(json->region->trap, NEAP_ERROR_FORMAT,
                 "the data_offsets of tensor '%s' are not a start and an end", tensor->name);
    }
}

static entry read_entry(np_json *json, const char *name)
{
    static const struct {
        const char *key;
        void (*read)(np_json *json, entry *tensor);
    } fields[] = {{"dtype", read_type}, {"shape", read_shape}, {"data_offsets", read_offsets}};
    enum { FIELDS = sizeof fields / sizeof *fields };
    entry tensor = {.name = name};
    int times[FIELDS] = {0};
    const char *key = NULL;
    for (size_t i = 0; (key = np_json_member(json, i)); i++) {
        size_t field = 0;
        while (field < FIELDS && strcmp(key, fields[field].key) != 0) {
            field++;
        }
        if (field < FIELDS && times[field]++ == 0) {
            fields[field].read(json, &tensor);
        } else {
            np_json_skip(json);
        }
    }
    for (size_t field = 0; field < FIELDS; field++) {
        if (times[field] != 1) {
            np_raise(json->region->trap, NEAP_ERROR_FORMAT, "tensor '%s' has %s '%s'", name,
                     times[field] ? "more than one" : "no", fields[field].key);
        }
    }
    return tensor;
}

static void check_entry(const reader *in, const entry *tensor)
{
    np_trap *trap = in->json.region->trap;
    size_t bytes = np_stored_bytes(trap, &tensor->spec) / (tensor->is_bf16 ? 2 : 1);
    if (bytes != (uint64_t)(tensor->end - tensor->begin)) {
        np_raise(trap, NEAP_ERROR_FORMAT,
                 "tensor '%s' takes %zu bytes by its type and shape, but %" PRId64
                 " by its data_offsets",
                 tensor->name, bytes, tensor->end - tensor->begin);
    }
    if (tensor->end > in->data_bytes) {
        np_raise(trap, NEAP_ERROR_FORMAT,
                 "the file is cut off: tensor '%s' ends %" PRId64
                 " bytes after the header, and %" PRId64 " are there",
                 tensor->name, tensor->end, in->data_bytes);
    }
}

static void read_header(reader *in)
{
    np_region *region = in->json.region;
    np_table names = {0};
    const char *name = NULL;
    for (size_t i = 0; (name = np_json_member(&in->json, i)); i++) {
        if (!np_add_once(&names, region, name, strlen(name), in)) {
            np_raise(region->trap, NEAP_ERROR_FORMAT, "the header lists '%s' twice", name);
        }
        if (strcmp(name, NP_METADATA_KEY) == 0) {
            np_json_skip(&in->json);
            continue;
        }
        entry tensor = read_entry(&in->json, name);
        check_entry(in, &tensor);
        NP_PUSH(region, &in->entries, tensor);
    }
    np_json_finish(&in->json);
}

/* With every byte in exactly one tensor, a small file cannot ask for much memory. */
static void check_coverage(const reader *in)
{
    np_region *region = in->json.region;
    np_table by_begin = {0};
    size_t left = 0;
    for (size_t i = 0; i < in->entries.count; i++) {
        entry *tensor = &in->entries.items[i];
        if (tensor->begin < tensor->end) {
            np_add_once(&by_begin, region, &tensor->begin, sizeof tensor->begin, tensor);
            left++;
        }
    }
    int64_t offset = 0;
    for (const entry *next; (next = np_table_get(&by_begin, &offset, sizeof offset)); left--) {
        offset = next->end;
    }
    if (left > 0 || offset != in->data_bytes) {
        np_raise(region->trap, NEAP_ERROR_FORMAT,
                 "the tensors' data_offsets overlap, or leave bytes of the file unused");
    }
}

static neap_tensor *load_tensor(np_region *region, const entry *stored, const char *data)
{
    neap_tensor *tensor = np_tensor_in(region, &stored->spec);
    const char *bytes = data + stored->begin;
    if (!stored->is_bf16) {
        memcpy(tensor->data, bytes, (size_t)(stored->end - stored->begin));
        return tensor;
    }
    for (int64_t i = 0; i < tensor->count; i++) {
        uint16_t upper = 0;
        memcpy(&upper, bytes + i * sizeof upper, sizeof upper);
        uint32_t bits = (uint32_t)upper << 16;
        memcpy(tensor->data + i * sizeof bits, &bits, sizeof bits);
    }
    return tensor;
}

static void make_bundle(reader *in)
{
    np_trap *trap = in->json.region->trap;
    void *memory = NULL;
    np_check(trap, neap_allocate(in->context, sizeof *in->bundle, &memory, trap->error));
    neap_bundle *bundle = in->bundle = memory;
    *bundle = (neap_bundle){{.heap = in->context->heap, .trap = trap}, NULL, in->entries.count};
    bundle->tensors = NP_NEW(&bundle->region, neap_named_tensor, bundle->count);
    for (size_t i = 0; i < bundle->count; i++) {
        const entry *stored = &in->entries.items[i];
        bundle->tensors[i].name = np_region_text(&bundle->region, stored->name);
        bundle->tensors[i].tensor = load_tensor(&bundle->region, stored, in->json.end);
    }
    bundle->region.trap = NULL;
}

static void read_file(np_region *region, void *argument)
{
    reader *in = argument;
    np_trap *trap = region->trap;
    void *contents = NULL;
    size_t bytes = 0;
    np_check(trap, neap_file_read(in->context, in->path, &contents, &bytes, trap->error));
    np_region_defer(region, neap_free, contents);
    const char *start = contents;
    if (bytes <= NP_HEADER_LENGTH_BYTES || !start[NP_HEADER_LENGTH_BYTES] ||
        !strchr("{ \t\r\n", start[NP_HEADER_LENGTH_BYTES]) ||
        (start[NP_HEADER_LENGTH_BYTES - 1] && neap_file_kind(start, bytes))) {
        np_refuse_kind(trap, "a .safetensors file", start, bytes);
    }
    uint64_t length = np_little_endian(start, NP_HEADER_LENGTH_BYTES);
    if (length > bytes - NP_HEADER_LENGTH_BYTES) {
        np_raise(trap, NEAP_ERROR_FORMAT,
                 "the file is cut off, or is not .safetensors: it has %zu bytes, and its header "
                 "claims %" PRIu64,
                 bytes, length);
    }
    in->json = (np_json){region, start, start + NP_HEADER_LENGTH_BYTES,
                         start + NP_HEADER_LENGTH_BYTES + length};
    in->data_bytes = (int64_t)(bytes - NP_HEADER_LENGTH_BYTES - length);
    read_header(in);
    check_coverage(in);
    make_bundle(in);
}

neap_status neap_safetensors_read(neap_context *context, const char *path, neap_bundle **bundle,
                                  neap_error *error)
{
    if (!bundle) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the place for the bundle is NULL");
    }
    reader in = {.context = context, .path = path};
    neap_status status = np_tensor_file_protect(context, path, read_file, &in, error);
    if (status != NEAP_OK) {
        neap_bundle_release(in.bundle);
    }
    *bundle = status == NEAP_OK ? in.bundle : NULL;
    return status;
}

const neap_named_tensor *neap_bundle_at(const neap_bundle *bundle, size_t index)
{
    return bundle && index < bundle->count ? &bundle->tensors[index] : NULL;
}

void neap_bundle_release(neap_bundle *bundle)
{
    if (bundle) {
        np_region_free(&bundle->region);
        neap_free(bundle);
    }
}
