/* Which tensor a constant came from, so that what is computed from it can be cached. A tensor and
 * its frozen copies share one identity, which is retired with the last of them. */
#ifndef NP_BASE_TENSOR_LINEAGE_H
#define NP_BASE_TENSOR_LINEAGE_H

#include "base/cache.h"
#include "base/tensor.h"

/* Smaller tensors get no identity: packing them again costs less than finding them. */
#define NP_LEAST_CACHED_BYTES 256

/* A contiguous copy that must never change. Two copies of one tensor are of the same edition if it
 * did not change in between, whether or not Neap could know of the change. */
neap_tensor *np_tensor_freeze(np_region *region, const neap_context *context,
                              const neap_tensor *tensor);

/* Gives a tensor of this context an identity, unless it has one. */
void np_tensor_identify(np_trap *trap, const neap_context *context, const neap_tensor *tensor);

/* False if the tensor has no identity. */
bool np_tensor_edition(const neap_tensor *tensor, np_edition *edition);

void np_lineage_release(struct np_lineage *shared);

#endif
