/* Where a plan's nodes run, and why. */
#ifndef NP_RUNTIME_PARTITION_H
#define NP_RUNTIME_PARTITION_H

#include "runtime/target.h"

/* What the devices said to one node, whose primitives may still run in several partitions. */
typedef struct np_verdict {
    const np_origin *origin;
    const char *refusals[NP_MAX_TARGETS]; /* by target; NULL where it was not refused */
    bool is_refused;                      /* by every device, in some part */
    bool is_too_light;                    /* to repay its copies to a device that could run it */
    double cpu_ns;                        /* a rough estimate of its work */
    size_t latest;                        /* one past the latest partition that lists it */
} np_verdict;

/* Steps that follow one another on one target. A device's ends with a wait. */
typedef struct np_partition {
    const np_target *target;
    NP_LIST(const np_verdict *) nodes;
} np_partition;

/* As in "opencl:0 cannot run it: it has no f64". */
const char *np_refusal_words(np_region *region, const np_verdict *verdict,
                             const np_target *targets);

/* What the planner takes a copy to cost. The figures are those of a card on a PCIe bus, and are
 * fixed so that a graph is divided in the same way on every run. */
static inline double np_copy_ns(double bytes)
{
    return 8000 + bytes / 12;
}

#endif
