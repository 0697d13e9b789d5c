/* What the readers and writers of tensor files have in common. */
#ifndef NP_FORMATS_TENSOR_FILE_H
#define NP_FORMATS_TENSOR_FILE_H

#include "base/tensor.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are stored as they lie");

/* Calls `body` with a region that lasts for the call, and whose trap places errors in `path`. */
neap_status np_tensor_file_protect(neap_context *context, const char *path,
                                   void (*body)(np_region *region, void *argument), void *argument,
                                   neap_error *error);

/* An unsigned number of up to 8 bytes, the lowest first. */
uint64_t np_little_endian(const void *bytes, size_t count);

/* The bytes that a spec from a file stands for. It raises if the spec is invalid. */
size_t np_stored_bytes(np_trap *trap, const neap_spec *spec);

/* The elements in row-major order: the tensor's own memory, or a copy in the region. */
const void *np_row_major(np_region *region, const neap_tensor *tensor);

#endif
