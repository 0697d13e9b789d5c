/* Large folded weights and tables are not computed with the other constants, but on their way into
 * the cache, one at a time; and not at all if it has them. Until then the constant's `data` only
 * names it, and its provenance has a `compute`. */
#ifndef NP_COMPILE_LATE_FOLDING_H
#define NP_COMPILE_LATE_FOLDING_H

#include "compile/planner.h"

/* Turns a value over constants into such a constant, or returns false if it does not qualify. */
bool np_fold_late(np_planner *planner, np_value *value);

/* The elements of a constant, which are computed now if they were put off. */
const void *np_constant_elements(np_planner *planner, const void *data, size_t bytes);

/* Moves into the cache each large folded constant that a step reads as it is, unpacked. */
void np_share_folded_constants(np_planner *planner, const np_sink *sink);

#endif
