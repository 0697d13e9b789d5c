/* The copy between a caller's tensor and a slot, as a step, so that it can be shared and paused. */
#ifndef NP_RUNTIME_STAGING_H
#define NP_RUNTIME_STAGING_H

#include "runtime/step.h"

typedef struct np_staging {
    const neap_tensor *tensor;
    char *slot;
    bool inward;

    /* A task takes `span` indices of `axis`, with all of the axes after it. */
    int axis;
    int64_t span, spans;
} np_staging;

/* Fills in the rest of `copy`, which the step then points to. */
np_step np_staging_step(np_staging *copy, int most_threads);

#endif
