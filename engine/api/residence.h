/* Tensors and state that stay on a device take the place of a plan's copies of them. */
#ifndef NP_API_RESIDENCE_H
#define NP_API_RESIDENCE_H

#include "api/pipeline.h"

/* Where a new tensor for the output belongs: on the device that makes it, if an input is there. */
np_device *np_output_device(const neap_pipeline *pipeline, neap_tensor *const *inputs,
                            size_t output);

/* Reserves what a piece of the plan's state needs on a device. */
neap_status np_residence_prepare(const np_plan *plan, const np_plan_state *state,
                                 neap_error *error);

/* Once all the slots point to the CPU's memory; and after the run, or if that fails. */
neap_status np_residence_begin(np_plan *plan, neap_tensor *const *inputs,
                               neap_tensor *const *outputs, neap_error *error);
void np_residence_end(np_plan *plan, neap_tensor *const *outputs, neap_status status);

#endif
