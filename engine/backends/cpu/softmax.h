/* Finds the stages of a softmax in a row group, for one kernel to run with the same bits. */
#ifndef NP_BACKENDS_CPU_SOFTMAX_H
#define NP_BACKENDS_CPU_SOFTMAX_H

#include "runtime/backend.h"

/* The group with one stage in place of each softmax: a reduction to np_reduce_compile(), whose
 * result has the shape of its operand. */
np_group np_join_softmaxes(np_region *region, const np_group *group);

bool np_is_softmax(const np_stage *stage);

#endif
