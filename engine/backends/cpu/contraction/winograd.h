#ifndef NP_BACKENDS_CPU_CONTRACTION_WINOGRAD_H
#define NP_BACKENDS_CPU_CONTRACTION_WINOGRAD_H

#include "runtime/backend.h"

/* Adds the step of a convolution that has a `winograd_side`. Its channels must be contiguous. */
void np_winograd_add(np_sink *sink, const np_stage *stage);

#endif
