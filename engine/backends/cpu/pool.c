#include "backends/cpu/primitives.h"

/* PLACEHOLDER */
const np_cpu_primitive np_cpu_pool = {NULL, NULL};
