#ifndef NP_BASE_TENSOR_H
#define NP_BASE_TENSOR_H

#include "base/region.h"
#include <neap/tensor.h>
#include <stdatomic.h>

struct neap_tensor {
    atomic_int references;
    bool contiguous; /* row-major, without gaps */
    bool direct;     /* contiguous and aligned to its element, so kernels can use it as it is */
    bool read_only;
    atomic_bool
        was_read; /* by the host or a run, which tells a needless output from a wanted one */
    char *data;   /* never NULL */
    size_t bytes;
    int64_t count;
    neap_spec spec; /* sizes past the rank are 0 */
    int64_t strides[NEAP_MAX_RANK];
    uint64_t version;                   /* grows with every change that Neap knows of */
    struct np_lineage *_Atomic lineage; /* its identity, once a cache needs one */
    void (*release)(void *user);
    void *user;
    struct np_mirror *mirror; /* of a tensor on a device; see tensor_device.h */
};

static inline void np_tensor_note_read(const neap_tensor *tensor)
{
    if (!atomic_load_explicit(&tensor->was_read, memory_order_relaxed)) {
        atomic_store_explicit(&((neap_tensor *)tensor)->was_read, true, memory_order_relaxed);
    }
}

void np_tensor_take_to_host(const neap_tensor *tensor, bool writes);

/* Comes before the CPU uses the elements of a tensor that the host has supplied. */
static inline void np_tensor_begin_use(const neap_tensor *tensor, bool writes)
{
    np_tensor_note_read(tensor);
    if (tensor->mirror) {
        np_tensor_take_to_host(tensor, writes);
    }
}

/* Checks a spec's type, rank and sizes, and that its bytes fit in 62 bits. */
neap_status np_spec_measure(const neap_spec *spec, int64_t *count, neap_error *error);
bool np_spec_equal(const neap_spec *a, const neap_spec *b);

/* Contiguous and uninitialised, in one allocation that ends with the last element. */
neap_status np_tensor_allocate(np_heap *heap, const neap_spec *spec, neap_tensor **tensor,
                               neap_error *error);

/* The same, but it raises, and the region holds the reference. */
neap_tensor *np_tensor_in(np_region *region, const neap_spec *spec);

/* Takes over a reference, which is released when the region is cleared, or if this raises. */
neap_tensor *np_tensor_adopt(np_region *region, neap_tensor *tensor);

/* Retains `tensor` until the region is cleared. */
neap_tensor *np_tensor_hold(np_region *region, neap_tensor *tensor);

/* Whether two tensors may share a byte. Different fields of one array of structs do not. */
bool np_tensors_overlap(const neap_tensor *a, const neap_tensor *b);

typedef struct np_tensor_span {
    const neap_tensor *tensor;
    bool *is_lone; /* may be NULL */
    uintptr_t low, high;
} np_tensor_span;

/* Given the first two fields, says of each tensor whether it lies clear of all the others. It sorts
 * the spans, and allocates nothing. */
void np_find_lone_tensors(np_tensor_span *spans, size_t count);

/* Whether two elements of one tensor may share a byte. */
bool np_tensor_overlaps_itself(const neap_tensor *tensor);

#endif
