/* NumPy's .npy files: a signature, a version, a Python dictionary, and the elements. */
#include "base/checked.h"
#include "base/text.h"
#include "formats/kinds.h"
#include "formats/tensor_file.h"
#include <neap/files.h>

#include <inttypes.h>
#include <string.h>

#define SIGNATURE "\x93NUMPY"
enum { SIGNATURE_BYTES = 6, LENGTH_OFFSET = 8, HEADER_ALIGNMENT = 64, WORD_CAPACITY = 32 };

static const char *const type_codes[] = {
    [NEAP_BOOL] = "b1", [NEAP_U8] = "u1",  [NEAP_I8] = "i1",  [NEAP_U16] = "u2",
    [NEAP_I16] = "i2",  [NEAP_U32] = "u4", [NEAP_I32] = "i4", [NEAP_I64] = "i8",
    [NEAP_F16] = "f2",  [NEAP_F32] = "f4", [NEAP_F64] = "f8",
};

typedef struct reader {
    neap_context *context;
    const char *start, *end; /* of the file */
    const char *at, *header_end;
    np_trap *trap;
    neap_spec spec;
    bool big_endian;
    bool column_major;
    neap_tensor **result;
} reader;

static _Noreturn void damaged(const reader *in, const char *expected)
{
    np_raise(in->trap, NEAP_ERROR_FORMAT, "the .npy header is damaged: expected %s at byte %td",
             expected, in->at - in->start);
}

static void skip_space(reader *in)
{
    while (in->at < in->header_end && *in->at && strchr(" \t\r\n", *in->at)) {
        in->at++;
    }
}

static bool take(reader *in, const char *text)
{
    skip_space(in);
    size_t length = strlen(text);
    bool found = (size_t)(in->header_end - in->at) >= length && memcmp(in->at, text, length) == 0;
    in->at += found ? length : 0;
    return found;
}

static void expect(reader *in, const char *text)
{
    if (!take(in, text)) {
        damaged(in, text);
    }
}

static void read_word(reader *in, char word[WORD_CAPACITY])
{
    if (!take(in, "'") && !take(in, "\"")) {
        damaged(in, "a quoted word");
    }
    char quote = in->at[-1];
    size_t length = 0;
    for (; in->at == in->header_end || *in->at != quote; in->at++) {
        if (in->at == in->header_end || length == WORD_CAPACITY - 1 || *in->at < ' ' ||
            *in->at > '~') {
            damaged(in, "a closing quote");
        }
        word[length++] = *in->at;
    }
    word[length] = '\0';
    in->at++;
}

static void read_type(reader *in)
{
    if (take(in, "[")) {
        np_raise(in->trap, NEAP_ERROR_UNSUPPORTED,
                 "structured arrays are not supported; save one field at a time");
    }
    char word[WORD_CAPACITY];
    read_word(in, word);
    in->big_endian = word[0] == '>';
    const char *code = word + (word[0] && strchr("<>|=", word[0]));
    for (neap_type type = NEAP_BOOL; type <= NEAP_F64; type++) {
        if (strcmp(code, type_codes[type]) == 0) {
            in->spec.type = type;
            return;
        }
    }
    np_raise(in->trap, NEAP_ERROR_UNSUPPORTED,
             "the element type '%s' is not supported; save the array as bool, int8 to int64, "
             "uint8 to uint32, or float16 to float64",
             word);
}

static void read_order(reader *in)
{
    in->column_major = take(in, "True");
    if (!in->column_major && !take(in, "False")) {
        damaged(in, "True or False");
    }
}

static void read_shape(reader *in)
{
    expect(in, "(");
    while (!take(in, ")")) {
        int64_t size = 0;
        size_t length = np_parse_int(in->at, (size_t)(in->header_end - in->at), &size);
        if (length == 0 || size < 0) {
            damaged(in, "a size");
        }
        if (in->spec.rank == NEAP_MAX_RANK) {
            np_raise(in->trap, NEAP_ERROR_LIMIT, "the array's rank is above the limit of %d",
                     NEAP_MAX_RANK);
        }
        in->spec.shape[in->spec.rank++] = size;
        in->at += length;
        take(in, "L"); /* Python 2 marked its long integers */
        if (!take(in, ",")) {
            expect(in, ")");
            return;
        }
    }
}

static void read_dictionary(reader *in)
{
    static const struct {
        const char *key;
        void (*read)(reader *in);
    } fields[] = {{"descr", read_type}, {"fortran_order", read_order}, {"shape", read_shape}};
    bool seen[NP_COUNT(fields)] = {false};
    expect(in, "{");
    for (size_t done = 0; done < NP_COUNT(fields); done++) {
        char key[WORD_CAPACITY];
        read_word(in, key);
        size_t i = 0;
        while (i < NP_COUNT(fields) && strcmp(key, fields[i].key) != 0) {
            i++;
        }
        if (i == NP_COUNT(fields) || seen[i]) {
            damaged(in, "'descr', 'fortran_order' and 'shape', once each,");
        }
        seen[i] = true;
        expect(in, ":");
        fields[i].read(in);
        if (!take(in, ",") && done + 1 < NP_COUNT(fields)) {
            damaged(in, "a comma and another key");
        }
    }
    expect(in, "}");
}

static void find_header(reader *in)
{
    size_t bytes = (size_t)(in->end - in->start);
    if (bytes < LENGTH_OFFSET || memcmp(in->start, SIGNATURE, SIGNATURE_BYTES) != 0) {
        np_refuse_kind(in->trap, "a .npy file", in->start, bytes);
    }
    int version = (unsigned char)in->start[SIGNATURE_BYTES];
    if (version < 1 || version > 3) {
        np_raise(in->trap, NEAP_ERROR_UNSUPPORTED, "version %d of .npy is unknown; 1 to 3 are read",
                 version);
    }
    size_t width = version == 1 ? 2 : 4;
    size_t first = LENGTH_OFFSET + width;
    if (bytes < first || np_little_endian(in->start + LENGTH_OFFSET, width) > bytes - first) {
        np_raise(in->trap, NEAP_ERROR_FORMAT, "the file is cut off inside its .npy header");
    }
    in->at = in->start + first;
    in->header_end = in->at + np_little_endian(in->start + LENGTH_OFFSET, width);
}

static void copy_column_major(const reader *in, neap_tensor *tensor)
{
    int64_t strides[NEAP_MAX_RANK] = {0};
    int64_t stride = (int64_t)neap_type_size(in->spec.type);
    for (int axis = 0; axis < in->spec.rank; axis++) {
        strides[axis] = stride;
        stride *= in->spec.shape[axis];
    }
    neap_wrap_options options = {.size = sizeof options, .strides = strides, .read_only = true};
    neap_tensor *view = NULL;
    np_check(in->trap, neap_tensor_wrap(in->context, &in->spec, (void *)in->header_end, &options,
                                        &view, in->trap->error));
    neap_tensor_copy_out(view, tensor->data);
    neap_tensor_release(view);
}

static void swap_bytes(char *data, size_t bytes, size_t width)
{
    for (char *element = data; element < data + bytes; element += width) {
        for (size_t i = 0; i < width / 2; i++) {
            char low = element[i];
            element[i] = element[width - 1 - i];
            element[width - 1 - i] = low;
        }
    }
}

static void read_array(np_region *region, void *argument)
{
    reader *in = argument;
    in->trap = region->trap;
    find_header(in);
    read_dictionary(in);
    size_t bytes = np_stored_bytes(in->trap, &in->spec);
    size_t present = (size_t)(in->end - in->header_end);
    if (bytes != present) {
        char text[NEAP_SPEC_TEXT];
        np_raise(in->trap, NEAP_ERROR_FORMAT,
                 "the file %s: %s takes %zu bytes, and %zu follow the header",
                 present < bytes ? "is cut off" : "is longer than its array",
                 neap_spec_format(&in->spec, text, sizeof text), bytes, present);
    }
    neap_tensor *tensor = np_tensor_in(region, &in->spec);
    if (in->column_major && bytes > 0) {
        copy_column_major(in, tensor);
    } else {
        memcpy(tensor->data, in->header_end, bytes);
    }
    if (in->big_endian) {
        swap_bytes(tensor->data, bytes, neap_type_size(in->spec.type));
    }
    *in->result = neap_tensor_retain(tensor);
}

neap_status neap_npy_parse(neap_context *context, const void *contents, size_t bytes,
                           const char *path, neap_tensor **tensor, neap_error *error)
{
    if (!contents || !tensor) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "neap_npy_parse was given NULL");
    }
    *tensor = NULL;
    const char *start = contents;
    reader in = {.context = context, .start = start, .end = start + bytes, .result = tensor};
    return np_tensor_file_protect(context, path, read_array, &in, error);
}

neap_status neap_npy_read(neap_context *context, const char *path, neap_tensor **tensor,
                          neap_error *error)
{
    if (tensor) {
        *tensor = NULL;
    }
    void *contents = NULL;
    size_t bytes = 0;
    neap_status status = neap_file_read(context, path, &contents, &bytes, error);
    if (status == NEAP_OK) {
        status = neap_npy_parse(context, contents, bytes, path, tensor, error);
        neap_free(contents);
    }
    return status;
}

typedef struct writer {
    neap_context *context;
    const char *path;
    const neap_tensor *tensor;
} writer;

static void write_array(np_region *region, void *argument)
{
    const writer *out = argument;
    const neap_spec *spec = &out->tensor->spec;
    np_text header = {.region = region};
    np_text_print(&header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                  neap_type_size(spec->type) == 1 ? '|' : '<', type_codes[spec->type]);
    for (int axis = 0; axis < spec->rank; axis++) {
        np_text_print(&header, "%s%" PRId64, axis ? ", " : "", spec->shape[axis]);
    }
    np_text_print(&header, "%s), }", spec->rank == 1 ? "," : "");

    unsigned char preamble[LENGTH_OFFSET + 2] = SIGNATURE "\1";
    while ((sizeof preamble + header.length + 1) % HEADER_ALIGNMENT != 0) {
        np_text_add(&header, " ", 1);
    }
    np_text_add(&header, "\n", 1);
    preamble[LENGTH_OFFSET] = (unsigned char)header.length;
    preamble[LENGTH_OFFSET + 1] = (unsigned char)(header.length >> 8);

    neap_bytes parts[] = {{preamble, sizeof preamble},
                          {header.chars, header.length},
                          {np_row_major(region, out->tensor), neap_tensor_bytes(out->tensor)}};
    np_check(region->trap,
             neap_file_write(out->context, out->path, parts, NP_COUNT(parts), region->trap->error));
}

neap_status neap_npy_write(neap_context *context, const char *path, const neap_tensor *tensor,
                           neap_error *error)
{
    if (!tensor) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the tensor to write is NULL");
    }
    writer out = {context, path, tensor};
    return np_tensor_file_protect(context, path, write_array, &out, error);
}
