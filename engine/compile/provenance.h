/* Fills the table that np_provenance_find() reads, which lives in `region`. */
#ifndef NP_COMPILE_PROVENANCE_H
#define NP_COMPILE_PROVENANCE_H

#include "ir/value.h"
#include "runtime/provenance.h"

void np_provenance_of_tensor(np_table *known, np_region *region, const neap_tensor *tensor);

/* For a value that is about to become the constant at `data`. Returns what it noted, or NULL. */
np_provenance *np_provenance_of_folding(np_table *known, np_region *region, const np_value *value,
                                        const void *data);

#endif
