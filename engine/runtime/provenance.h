/* Where a plan's constant came from, which is how the cache knows it again in another plan. */
#ifndef NP_RUNTIME_PROVENANCE_H
#define NP_RUNTIME_PROVENANCE_H

#include "base/cache.h"
#include "base/table.h"

typedef struct np_provenance {
    np_edition source; /* of the largest tensor behind the constant */
    size_t source_bytes;
    neap_bytes formula; /* all that folding did to it, and with what; empty for the tensor itself */
    /* Set if the constant's address only names it, and its elements must first be computed. It
     * raises on the planner's trap. */
    void (*compute)(const void *name, void *elements);
} np_provenance;

/* While one plan is being made, an address stands for one constant. NULL if that is small, has no
 * tensor behind it, or took too much folding to describe. */
static inline const np_provenance *np_provenance_find(const np_table *known, const void *data)
{
    return np_table_get(known, &data, sizeof data);
}

#endif
