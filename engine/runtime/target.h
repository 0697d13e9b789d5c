/* A device as a plan uses it, and what the steps of its back end need. */
#ifndef NP_RUNTIME_TARGET_H
#define NP_RUNTIME_TARGET_H

#include "base/device.h"
#include "runtime/step.h"

/* A pipeline's targets are the CPU, and then its devices by falling priority. */
#define NP_MAX_TARGETS 5

typedef struct np_target {
    np_device *device;
    const struct np_backend *backend;
    np_block *arena, *staging; /* shared by the pipeline's plans */
    void *state;               /* the back end's own, for this plan; NULL at first */
    struct np_device_faults *faults;
} np_target;

/* The slot of a buffer on a device points to one of these. Only alignment to the element is
 * promised, though a buffer itself starts at a multiple of NP_ALIGNMENT. */
typedef struct np_spot {
    const np_block *block;
    size_t offset;
} np_spot;

static inline neap_buffer np_device_buffer(const np_task *task, np_place place)
{
    const np_spot *spot = (const np_spot *)(const void *)task->slots[place.slot];
    return np_block_at(spot->block, spot->offset + (size_t)place.offset);
}

/* Where a device's code reports an index out of range. Whoever changes `code` from 0, atomically,
 * fills in the rest. The run then fails when it next waits for the device. */
typedef struct np_fault_record {
    int32_t code, unused;
    int64_t index, size;
} np_fault_record;

/* Ends the run after this step, unless the status is NEAP_OK. It has filled the fault's `error`. */
void np_task_check(const np_task *task, neap_status status);

#endif
