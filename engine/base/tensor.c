/* Making and releasing tensors. */
#include "base/tensor.h"

#include "base/checked.h"
#include "base/context.h"
#include "base/tensor_lineage.h"
#include <string.h>

#define MOST_BYTES (INT64_C(1) << 62)

/* Owned elements follow their tensor at this distance. */
#define HEADER_BYTES ((sizeof(neap_tensor) + NP_ALIGNMENT - 1) / NP_ALIGNMENT * NP_ALIGNMENT)

static neap_status bad_shape(const neap_spec *spec, neap_status code, const char *problem,
                             neap_error *error)
{
    char text[NEAP_SPEC_TEXT];
    return neap_error_set(error, code, NULL, "%s %s", neap_spec_format(spec, text, sizeof text),
                          problem);
}

neap_status np_spec_measure(const neap_spec *spec, int64_t *count, neap_error *error)
{
    *count = 0;
    int64_t bytes = (int64_t)neap_type_size(spec->type);
    if (bytes == 0) {
        return neap_error_set(error, NEAP_ERROR_TYPE, NULL, "%d is not an element type",
                              (int)spec->type);
    }
    if (spec->rank < 0 || spec->rank > NEAP_MAX_RANK) {
        return neap_error_set(error, spec->rank < 0 ? NEAP_ERROR_SHAPE : NEAP_ERROR_LIMIT, NULL,
                              "the rank is %d, outside the limits of 0 to %d", spec->rank,
                              NEAP_MAX_RANK);
    }
    int64_t elements = 1;
    for (int axis = 0; axis < spec->rank; axis++) {
        int64_t size = spec->shape[axis];
        if (size < 0) {
            return bad_shape(spec, NEAP_ERROR_SHAPE, "has a negative size", error);
        }
        /* An empty tensor has strides too. */
        if (!NP_MUL_FITS(bytes, np_most(size, 1), &bytes) || bytes >= MOST_BYTES) {
            return bad_shape(spec, NEAP_ERROR_LIMIT, "is too large: the limit is 2^62 bytes",
                             error);
        }
        elements *= size;
    }
    *count = elements;
    return NEAP_OK;
}

bool np_spec_equal(const neap_spec *a, const neap_spec *b)
{
    bool equal = a->type == b->type && a->rank == b->rank;
    for (int axis = 0; equal && axis < a->rank; axis++) {
        equal = a->shape[axis] == b->shape[axis];
    }
    return equal;
}

static void lay_out(neap_tensor *tensor, const neap_spec *spec, int64_t count)
{
    int64_t stride = (int64_t)neap_type_size(spec->type);
    tensor->contiguous = tensor->direct = true;
    tensor->bytes = (size_t)(count * stride);
    tensor->count = count;
    tensor->spec.type = spec->type;
    tensor->spec.rank = spec->rank;
    memset(tensor->spec.shape, 0, sizeof tensor->spec.shape);
    memset(tensor->strides, 0, sizeof tensor->strides);
    for (int axis = spec->rank - 1; axis >= 0; axis--) {
        tensor->spec.shape[axis] = spec->shape[axis];
        tensor->strides[axis] = stride;
        stride *= np_most(spec->shape[axis], 1);
    }
}

/* A contiguous tensor, which has room for its elements if it `owns` them. */
static neap_status make_tensor(np_heap *heap, const neap_spec *spec, bool owns,
                               neap_tensor **tensor, neap_error *error)
{
    *tensor = NULL;
    int64_t count;
    neap_status status = np_spec_measure(spec, &count, error);
    if (status != NEAP_OK) {
        return status;
    }
    size_t bytes = (size_t)count * neap_type_size(spec->type);
    void *memory;
    status = np_heap_allocate(heap, HEADER_BYTES + (owns ? bytes : 0), &memory, error);
    if (status != NEAP_OK) {
        return status;
    }
    /* Field by field, since clearing the whole struct first would double the time. */
    neap_tensor *made = *tensor = memory;
    atomic_init(&made->references, 1);
    lay_out(made, spec, count);
    made->read_only = false;
    atomic_init(&made->was_read, false);
    made->data = (char *)memory + HEADER_BYTES;
    made->version = 0;
    atomic_init(&made->lineage, NULL);
    made->release = NULL;
    made->user = NULL;
    made->mirror = NULL;
    return NEAP_OK;
}

neap_status np_tensor_allocate(np_heap *heap, const neap_spec *spec, neap_tensor **tensor,
                               neap_error *error)
{
    return make_tensor(heap, spec, true, tensor, error);
}

static neap_status missing_argument(neap_error *error)
{
    return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                          "making a tensor needs a context, a spec and a place for the result");
}

neap_status neap_tensor_create(neap_context *context, const neap_spec *spec, neap_tensor **tensor,
                               neap_error *error)
{
    if (!context || !spec || !tensor) {
        return missing_argument(error);
    }
    neap_status status = np_tensor_allocate(context->heap, spec, tensor, error);
    if (*tensor) {
        memset((*tensor)->data, 0, (*tensor)->bytes);
    }
    return status;
}

/* Returns false if the elements would lie further apart than any memory allows. */
static bool apply_strides(neap_tensor *tensor, const int64_t *strides)
{
    int64_t reach = 0;
    for (int axis = 0; axis < tensor->spec.rank; axis++) {
        int64_t stride = strides[axis];
        int64_t steps = tensor->count > 0 ? tensor->spec.shape[axis] - 1 : 0;
        int64_t span;
        if (stride == INT64_MIN || !NP_MUL_FITS(np_most(stride, -stride), steps, &span) ||
            span >= MOST_BYTES - reach) {
            return false;
        }
        reach += span;
        tensor->contiguous = tensor->contiguous && (steps == 0 || stride == tensor->strides[axis]);
        tensor->strides[axis] = stride;
    }
    return true;
}

static neap_status borrow(neap_tensor *tensor, void *data, const neap_wrap_options *options,
                          neap_error *error)
{
    if (!data && tensor->count > 0) {
        return bad_shape(&tensor->spec, NEAP_ERROR_ARGUMENT, "cannot wrap a NULL address", error);
    }
    if (options->strides && !apply_strides(tensor, options->strides)) {
        return bad_shape(&tensor->spec, NEAP_ERROR_ARGUMENT,
                         "has strides that reach further than 2^62 bytes", error);
    }
    tensor->data = data ? data : tensor->data;
    size_t misalignment = (uintptr_t)tensor->data & (neap_type_size(tensor->spec.type) - 1);
    tensor->direct = tensor->contiguous && misalignment == 0;
    tensor->read_only = options->read_only;
    tensor->release = options->release;
    tensor->user = options->user;
    return NEAP_OK;
}

neap_status neap_tensor_wrap(neap_context *context, const neap_spec *spec, void *data,
                             const neap_wrap_options *options, neap_tensor **tensor,
                             neap_error *error)
{
    if (!context || !spec || !tensor) {
        return missing_argument(error);
    }
    *tensor = NULL;
    neap_wrap_options ours;
    neap_status status = np_options_read(options, &ours, sizeof ours, "neap_wrap_options", error);
    if (status == NEAP_OK) {
        status = make_tensor(context->heap, spec, false, tensor, error);
    }
    if (*tensor) {
        status = borrow(*tensor, data, &ours, error);
    }
    if (status != NEAP_OK) {
        neap_free(*tensor);
        *tensor = NULL;
    }
    return status;
}

neap_status neap_tensor_rewrap(neap_tensor *tensor, const neap_spec *spec, void *data,
                               const int64_t *strides, neap_error *error)
{
    if (!tensor || !spec || tensor->mirror ||
        (tensor->bytes > 0 && !neap_tensor_is_borrowed(tensor))) {
        return neap_error_set(error, NEAP_ERROR_ARGUMENT, NULL,
                              "rewrapping needs a spec, and a tensor from neap_tensor_wrap()");
    }
    int64_t count;
    neap_tensor draft = {.data = (char *)tensor + HEADER_BYTES};
    neap_status status = np_spec_measure(spec, &count, error);
    if (status == NEAP_OK) {
        lay_out(&draft, spec, count);
        status = borrow(&draft, data, &(neap_wrap_options){.strides = strides}, error);
    }
    if (status == NEAP_OK) {
        lay_out(tensor, &draft.spec, count);
        memcpy(tensor->strides, draft.strides, sizeof draft.strides);
        tensor->contiguous = draft.contiguous;
        tensor->direct = draft.direct;
        tensor->data = draft.data;
        tensor->version++;
    }
    return status;
}

neap_tensor *neap_tensor_retain(neap_tensor *tensor)
{
    if (tensor) {
        atomic_fetch_add_explicit(&tensor->references, 1, memory_order_relaxed);
    }
    return tensor;
}

void neap_tensor_release(neap_tensor *tensor)
{
    /* A sole owner has nobody to race with, and spares the locked instruction. */
    if (tensor && (atomic_load_explicit(&tensor->references, memory_order_acquire) == 1 ||
                   atomic_fetch_sub_explicit(&tensor->references, 1, memory_order_acq_rel) == 1)) {
        if (tensor->release) {
            tensor->release(tensor->user);
        }
        struct np_lineage *lineage = atomic_load_explicit(&tensor->lineage, memory_order_relaxed);
        if (lineage) {
            np_lineage_release(lineage);
        }
        neap_free(tensor);
    }
}

static void release_held(void *tensor)
{
    neap_tensor_release(tensor);
}

neap_tensor *np_tensor_adopt(np_region *region, neap_tensor *tensor)
{
    np_region_defer(region, release_held, tensor);
    return tensor;
}

neap_tensor *np_tensor_in(np_region *region, const neap_spec *spec)
{
    neap_tensor *tensor;
    np_check(region->trap, np_tensor_allocate(region->heap, spec, &tensor, region->trap->error));
    return np_tensor_adopt(region, tensor);
}

neap_tensor *np_tensor_hold(np_region *region, neap_tensor *tensor)
{
    return np_tensor_adopt(region, neap_tensor_retain(tensor));
}

bool neap_tensor_is_borrowed(const neap_tensor *tensor)
{
    return tensor->data != (const char *)tensor + HEADER_BYTES && !tensor->mirror;
}
