#ifndef NP_COMPILE_ORDER_H
#define NP_COMPILE_ORDER_H

#include "compile/planner.h"

/* Reorders the stages, so that each epilogue comes straight after its stage. It sets their
 * positions, and each buffer's last reader and writer. */
void np_order_stages(np_stage_list stages, neap_fusion fusion, const np_sink *sink);

/* Stages that depend on params alone go first, where they cannot come between a group's members.
 * Ordering does this too, unless there are partitions. */
void np_put_steady_first(np_stage_list stages, np_region *region);

#endif
