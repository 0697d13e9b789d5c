#ifndef NP_BACKENDS_CPU_CPU_H
#define NP_BACKENDS_CPU_CPU_H

#include "runtime/backend.h"

extern const np_backend np_cpu_backend;

#endif
