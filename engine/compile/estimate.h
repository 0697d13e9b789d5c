#ifndef NP_COMPILE_ESTIMATE_H
#define NP_COMPILE_ESTIMATE_H

#include "ir/builder.h"

/* Roughly how long one core takes over a primitive that is not empty, at its greatest size. */
double np_estimate_ns(const np_builder *b, const np_value *value);

#endif
