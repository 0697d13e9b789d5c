/* Reading and writing the elements of a tensor, whatever its strides. */
#include "base/element.h"
#include "base/float_mode.h"
#include "base/tensor_device.h"
#include "base/text.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The offset of the position'th combination of the first `rank` indices. */
static int64_t offset_of(const neap_tensor *tensor, int rank, int64_t position)
{
    int64_t offset = 0;
    for (int axis = rank - 1; axis >= 0; axis--) {
        offset += position % tensor->spec.shape[axis] * tensor->strides[axis];
        position /= tensor->spec.shape[axis];
    }
    return offset;
}

static char *element_at(const neap_tensor *tensor, int64_t position)
{
    return tensor->data + (tensor->contiguous
                               ? position * (int64_t)neap_type_size(tensor->spec.type)
                               : offset_of(tensor, tensor->spec.rank, position));
}

/* A tensor as rows of evenly spaced runs, each without gaps. */
typedef struct runs {
    int64_t bytes, per_row, stride;
    int64_t rows;
    int row_rank;
} runs;

static runs find_runs(const neap_tensor *tensor)
{
    const neap_spec *spec = &tensor->spec;
    int64_t bytes = (int64_t)neap_type_size(spec->type);
    int axis = spec->rank - 1;
    for (; axis > 0 && (spec->shape[axis] == 1 || tensor->strides[axis] == bytes); axis--) {
        bytes *= spec->shape[axis];
    }
    int64_t rows = (int64_t)tensor->bytes / (bytes * spec->shape[axis]);
    return (runs){bytes, spec->shape[axis], tensor->strides[axis], rows, axis};
}

static inline void copy_spaced(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                               int64_t count, size_t bytes)
{
    for (int64_t i = 0; i < count; i++) {
        memcpy(to + i * to_stride, from + i * from_stride, bytes);
    }
}

/* With a constant size, each memcpy() is a move or two. */
static void copy_row(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                     const runs *row)
{
#define FOR_SIZE(bytes)                                                     \
    case bytes:                                                             \
        copy_spaced(to, to_stride, from, from_stride, row->per_row, bytes); \
        break
    switch (row->bytes) {
        FOR_SIZE(1);
        FOR_SIZE(2);
        FOR_SIZE(3);
        FOR_SIZE(4);
        FOR_SIZE(8);
        FOR_SIZE(12);
        FOR_SIZE(16);
    default:
        copy_spaced(to, to_stride, from, from_stride, row->per_row, (size_t)row->bytes);
    }
#undef FOR_SIZE
}

void neap_tensor_copy_out(const neap_tensor *tensor, void *bytes)
{
    np_tensor_begin_use(tensor, false);
    if (tensor->contiguous) {
        if (tensor->bytes > 0) {
            memmove(bytes, tensor->data, tensor->bytes);
        }
        return;
    }
    runs all = find_runs(tensor);
    for (int64_t row = 0; row < all.rows; row++) {
        copy_row((char *)bytes + row * all.per_row * all.bytes, all.bytes,
                 tensor->data + offset_of(tensor, all.row_rank, row), all.stride, &all);
    }
}

static neap_status read_only(neap_error *error)
{
    return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the tensor is read-only");
}

neap_status neap_tensor_copy_in(neap_tensor *tensor, const void *bytes, neap_error *error)
{
    if (bytes && tensor->mirror) {
        tensor->mirror->newer = NP_HOST_NEWER; /* all of it is replaced, so nothing is fetched */
    }
    if (!neap_tensor_edit(tensor)) {
        return read_only(error);
    }
    if (tensor->bytes == 0) {
        return NEAP_OK;
    }
    if (!bytes) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "the bytes to copy in are NULL");
    }
    if (tensor->contiguous) {
        memmove(tensor->data, bytes, tensor->bytes);
        return NEAP_OK;
    }
    runs all = find_runs(tensor);
    for (int64_t row = 0; row < all.rows; row++) {
        copy_row(tensor->data + offset_of(tensor, all.row_rank, row), all.stride,
                 (const char *)bytes + row * all.per_row * all.bytes, all.bytes, &all);
    }
    return NEAP_OK;
}

neap_status neap_tensor_position(const neap_tensor *tensor, const int64_t *index, int count,
                                 int64_t *position, neap_error *error)
{
    const neap_spec *spec = &tensor->spec;
    char text[NEAP_SPEC_TEXT];
    if (count != spec->rank) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL, "%s takes %d %s, not %d",
                              neap_spec_format(spec, text, sizeof text), spec->rank,
                              spec->rank == 1 ? "index" : "indices", count);
    }
    *position = 0;
    for (int axis = 0; axis < count; axis++) {
        int64_t size = spec->shape[axis];
        if (index[axis] < -size || index[axis] >= size) {
            return neap_error_set(error, NEAP_ERROR_RANGE, NULL,
                                  "index %" PRId64 " is out of range for axis %d of %s%s",
                                  index[axis], axis, neap_spec_format(spec, text, sizeof text),
                                  index[axis] == size ? "; tensors count from 0" : "");
        }
        *position = *position * size + index[axis] + (index[axis] < 0 ? size : 0);
    }
    return NEAP_OK;
}

static bool contains(const neap_tensor *tensor, int64_t position)
{
    return position >= 0 && position < tensor->count;
}

double neap_tensor_get_float(const neap_tensor *tensor, int64_t position)
{
    np_tensor_begin_use(tensor, false);
    if (!contains(tensor, position)) {
        return 0;
    }
    np_float_mode mode = np_float_mode_enter(false);
    double value = np_element_float(element_at(tensor, position), tensor->spec.type);
    np_float_mode_leave(mode);
    return value;
}

int64_t neap_tensor_get_int(const neap_tensor *tensor, int64_t position)
{
    np_tensor_begin_use(tensor, false);
    if (!contains(tensor, position)) {
        return 0;
    }
    np_float_mode mode = np_float_mode_enter(false);
    int64_t value = np_element_int(element_at(tensor, position), tensor->spec.type);
    np_float_mode_leave(mode);
    return value;
}

static neap_status begin_change(neap_tensor *tensor, int64_t position, neap_error *error)
{
    if (!contains(tensor, position)) {
        return neap_error_set(error, NEAP_ERROR_RANGE, NULL,
                              "position %" PRId64 " is out of range for %" PRId64 " elements",
                              position, tensor->count);
    }
    const neap_status status = tensor->mirror ? neap_tensor_fetch(tensor, error) : NEAP_OK;
    return status || neap_tensor_edit(tensor) ? status : read_only(error);
}

static neap_status cannot_hold(neap_type type, const char *value, neap_error *error)
{
    return neap_error_set(error, NEAP_ERROR_RANGE, NULL,
                          "%s does not fit in %s, which holds whole numbers from %" PRId64
                          " to %" PRId64,
                          value, neap_type_name(type), np_type_lowest(type), np_type_highest(type));
}

neap_status neap_tensor_set_int(neap_tensor *tensor, int64_t position, int64_t value,
                                neap_error *error)
{
    neap_type type = tensor->spec.type;
    if (!neap_type_is_float(type) &&
        (value < np_type_lowest(type) || value > np_type_highest(type))) {
        char digits[NP_NUMBER_TEXT];
        np_text text = np_text_over(digits, sizeof digits);
        np_text_print(&text, "%" PRId64, value);
        return cannot_hold(type, digits, error);
    }
    neap_status status = begin_change(tensor, position, error);
    if (status == NEAP_OK) {
        np_float_mode mode = np_float_mode_enter(false);
        np_element_set_int(element_at(tensor, position), type, value);
        np_float_mode_leave(mode);
    }
    return status;
}

static neap_status set_float(neap_tensor *tensor, int64_t position, double value, neap_error *error)
{
    neap_type type = tensor->spec.type;
    if (neap_type_is_float(type)) {
        neap_status status = begin_change(tensor, position, error);
        if (status == NEAP_OK) {
            np_element_set_float(element_at(tensor, position), type, value);
        }
        return status;
    }
    if (value >= -0x1p63 && value < 0x1p63 && value == trunc(value)) {
        return neap_tensor_set_int(tensor, position, (int64_t)value, error);
    }
    char digits[NP_NUMBER_TEXT];
    return cannot_hold(type, np_format_float(value, NEAP_F64, digits), error);
}

neap_status neap_tensor_set_float(neap_tensor *tensor, int64_t position, double value,
                                  neap_error *error)
{
    np_float_mode mode = np_float_mode_enter(false);
    neap_status status = set_float(tensor, position, value, error);
    np_float_mode_leave(mode);
    return status;
}
