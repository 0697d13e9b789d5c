/* The example's accelerator behind a queue that does nothing until it is waited for, so that a
 * missing wait gives wrong results. New memory holds NaNs. One thread at a time may use it. */
#ifndef TESTS_LAZY_DEVICE_H
#define TESTS_LAZY_DEVICE_H

#include "support/contexts.h"

typedef struct lazy_device {
    const char *name;
    const char *primitives; /* separated by '|' */
    int priority;
    size_t memory_bytes;

    int uploads, downloads, runs, waits, live_blocks, live_kernels;
    int busy_polls;      /* so many more polls find it unfinished */
    int calls, fails_at; /* among those that can fail; 0 for never */
    bool is_closed;
    struct lazy_work *first, **last;
} lazy_device;

void add_lazy_device(neap_context *context, lazy_device *device);

/* As in "lazy:0 a b | cpu c", with each node's name once per partition. */
const char *partitions_of(neap_pipeline *pipeline);

/* The caller releases it. */
neap_arg moved_to(neap_context *context, const char *device, neap_arg tensor);

#endif
