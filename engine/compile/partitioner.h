/* The phases that divide a plan among its targets. A plan for the CPU alone skips them. */
#ifndef NP_COMPILE_PARTITIONER_H
#define NP_COMPILE_PARTITIONER_H

#include "compile/planner.h"
#include "runtime/traffic.h"

/* Such a value is computed within its readers' loops, on whatever target they are. */
static inline bool np_follows_reader(const np_value *value)
{
    return value->kind == NP_VIEW || value->kind == NP_INDEX;
}

/* claim.c, before fusion. */
void np_claim_values(np_planner *planner, np_module *module, const np_sink *sink);
np_verdict *np_verdict_of(np_planner *planner, const np_origin *origin);

/* partition.c, after it: orders the stages into partitions, with transfers and waits. */
np_stage_list np_partition_stages(np_planner *planner, np_stage_list stages, np_sink *sink);

#endif
