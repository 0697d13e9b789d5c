/* The steps that copy between a plan's targets, and wait for its devices. No work of the CPU's or
 * of another device overlaps a device's, so a copy in its queue has its buffers to itself. */
#ifndef NP_RUNTIME_TRAFFIC_H
#define NP_RUNTIME_TRAFFIC_H

#include "runtime/backend.h"
#include "runtime/plan.h"

/* A param on a device, which is only sent again once it differs from `sent`. */
typedef struct np_kept_param {
    np_block block;
    char *sent;
    size_t sent_bytes; /* 0 if the device's copy is not to be trusted */
} np_kept_param;

#define NP_NOT_STAGED SIZE_MAX

typedef struct np_crossing {
    const np_target *source, *destination;
    int from, to;      /* slots */
    const void *table; /* in place of `from`, or NULL */
    size_t bytes;
    size_t staged_at;
    np_kept_param *param;
    const np_origin *origin;
    size_t partition;
    int step;

    /* For a port, whose tensor may be on the device already. */
    struct np_crossing *next; /* of the same slot of the CPU's */
    bool is_sole;             /* no other step uses that slot */
    np_touch touch;           /* the last read on the device, or the first write */

    /* These change from run to run. */
    np_spot resident;  /* takes the place of the buffer on the device, or of the CPU's */
    char *displaced;   /* from the device's slot by that, or NULL */
    np_device *pinned; /* whose memory the CPU's slot is in, or NULL */
    bool is_idle;
    atomic_bool has_crossed; /* from one memory to another; the stats may be read beside a job */
} np_crossing;

typedef struct np_traffic {
    NP_LIST(np_crossing *) crossings;
    np_crossing **by_slot;
    size_t waits;

    /* While compiling. */
    size_t first_unwaited, staged_bytes;
    bool may_fault;
    size_t most_staged[NP_MAX_TARGETS];
} np_traffic;

typedef struct np_device_faults {
    np_block block;
    NP_LIST(const np_origin *) origins;
    np_table codes;
} np_device_faults;

static inline bool np_is_cpu(const np_target *target)
{
    return !target->arena;
}

static inline int np_device_slot(const np_crossing *crossing)
{
    return np_is_cpu(crossing->source) ? crossing->to : crossing->from;
}

/* The stages NP_TRANSFER, whose details are the index of its partition, and NP_WAIT. */
void np_compile_transfer(np_sink *sink, const np_stage *stage);
void np_compile_wait(np_sink *sink);

/* What the sink keeps for a param's buffer on a device. */
np_kept_param *np_sink_kept_param(np_sink *sink, const np_buffer *buffer);

/* After a run that has failed or was given up: ends the devices' use of its memory. */
void np_plan_settle(const np_plan *plan);

/* During a run: whether the elements of a port or state are on a device, and not in its slot. */
static inline bool np_slot_is_bypassed(const np_plan *plan, size_t slot)
{
    const np_crossing *c = plan->traffic ? plan->traffic->by_slot[slot] : NULL;
    return c && c->is_sole && c->resident.block;
}

#endif
