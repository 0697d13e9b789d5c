/* Small runs on one device, for the tests of its driver. */
#ifndef TESTS_SUPPORT_GPU_RUNS_H
#define TESTS_SUPPORT_GPU_RUNS_H

#include "support/contexts.h"

/* Two kernels, of which the second is for the node `y`, on line 6. */
#define TWO_KERNELS                                                                           \
    "inputs: {x: {type: f32}}\nparams: {gain: 2}\noutputs: [y]\nnodes:\n  s: cum_sum(x, 0)\n" \
    "  y: s * gain\n"

/* Its pipelines take the device by default. */
neap_context *context_for(const char *device);

/* Without fallback, so that even light work stays on the context's device. */
neap_pipeline *strict_pipeline(neap_context *context, const char *text);

/* On that many zeros, which makes a plan if there is none. Any thread may call it. */
neap_status run_on_zeros(neap_pipeline *pipeline, int64_t count, neap_error *error);

/* With a pipeline of its own. */
neap_status run_text_on_zeros(neap_context *context, const char *text, int64_t count,
                              neap_error *error);

#endif
