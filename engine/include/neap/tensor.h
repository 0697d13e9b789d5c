/* Tensors: a type, a shape, byte strides, and memory that is owned or borrowed.
 * Any thread may retain, release and read one. Writers must not race with readers. */
#ifndef NEAP_TENSOR_H
#define NEAP_TENSOR_H

#include <neap/context.h>

typedef struct neap_tensor neap_tensor;

/* A type and a shape, without memory. */
typedef struct neap_spec {
    neap_type type;
    int rank;
    int64_t shape[NEAP_MAX_RANK];
} neap_spec;

typedef struct neap_wrap_options {
    size_t size;
    const int64_t *strides; /* in bytes, one per axis; NULL for contiguous rows */
    bool read_only;
    void (*release)(void *user); /* called once with the last reference, unless wrapping fails */
    void *user;
} neap_wrap_options;

/* A contiguous tensor of zeros, aligned to 64 bytes. */
NEAP_API neap_status neap_tensor_create(neap_context *context, const neap_spec *spec,
                                        neap_tensor **tensor, neap_error *error);

/* Borrows `data`, the address of the first element. Nothing outside the elements is touched. */
NEAP_API neap_status neap_tensor_wrap(neap_context *context, const neap_spec *spec, void *data,
                                      const neap_wrap_options *options, neap_tensor **tensor,
                                      neap_error *error);

/* Aims a wrapped tensor at other memory, with another spec and strides (NULL for contiguous rows),
 * without allocating. It stays read-only or not, and keeps its release callback. No run, job or Lua
 * state may have it meanwhile. A failure leaves it as it was. */
NEAP_API neap_status neap_tensor_rewrap(neap_tensor *tensor, const neap_spec *spec, void *data,
                                        const int64_t *strides, neap_error *error);

NEAP_API neap_tensor *neap_tensor_retain(neap_tensor *tensor);
NEAP_API void neap_tensor_release(neap_tensor *tensor);

NEAP_API const neap_spec *neap_tensor_spec(const neap_tensor *tensor);
NEAP_API const int64_t *neap_tensor_strides(const neap_tensor *tensor);
NEAP_API int64_t neap_tensor_count(const neap_tensor *tensor);

/* The element count times the element size. */
NEAP_API size_t neap_tensor_bytes(const neap_tensor *tensor);
NEAP_API bool neap_tensor_is_contiguous(const neap_tensor *tensor);
NEAP_API bool neap_tensor_is_read_only(const neap_tensor *tensor);

/* Whether the elements lie in memory that was wrapped, and not allocated with the tensor. */
NEAP_API bool neap_tensor_is_borrowed(const neap_tensor *tensor);
NEAP_API const char *neap_tensor_device(const neap_tensor *tensor);

NEAP_API const void *neap_tensor_data(const neap_tensor *tensor);

/* The same address for writing, or NULL if the tensor is read-only. Ask again before each change:
 * the call marks the contents as changed. */
NEAP_API void *neap_tensor_edit(neap_tensor *tensor);

/* Copy all neap_tensor_bytes() out of or into the tensor, in row-major order. */
NEAP_API void neap_tensor_copy_out(const neap_tensor *tensor, void *bytes);
NEAP_API neap_status neap_tensor_copy_in(neap_tensor *tensor, const void *bytes, neap_error *error);

/* Turns one index per axis (negative ones count from the end) into a row-major position. */
NEAP_API neap_status neap_tensor_position(const neap_tensor *tensor, const int64_t *index,
                                          int count, int64_t *position, neap_error *error);

/* One element by row-major position, converted as by `cast`. 0 outside the tensor. */
NEAP_API double neap_tensor_get_float(const neap_tensor *tensor, int64_t position);
NEAP_API int64_t neap_tensor_get_int(const neap_tensor *tensor, int64_t position);

/* A float type rounds the value. For other types, a value that they cannot hold is an error. */
NEAP_API neap_status neap_tensor_set_float(neap_tensor *tensor, int64_t position, double value,
                                           neap_error *error);
NEAP_API neap_status neap_tensor_set_int(neap_tensor *tensor, int64_t position, int64_t value,
                                         neap_error *error);

/* These two write at most `capacity` bytes, always terminated, and return `text`.
 * A spec reads "f32[2, 3]". A tensor adds its values, shortened when there are many. */
#define NEAP_SPEC_TEXT 192
#define NEAP_TENSOR_TEXT 8192
NEAP_API char *neap_spec_format(const neap_spec *spec, char *text, size_t capacity);
NEAP_API char *neap_tensor_format(const neap_tensor *tensor, char *text, size_t capacity);

#endif
