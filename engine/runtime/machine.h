/* The most that one thread of this machine can do, measured on request and kept in the context. */
#ifndef NP_RUNTIME_MACHINE_H
#define NP_RUNTIME_MACHINE_H

#include "base/context.h"

/* The first four are in the order of neap_memory_level. */
typedef enum np_limit {
    NP_LIMIT_L1,
    NP_LIMIT_L2,
    NP_LIMIT_L3,
    NP_LIMIT_MEMORY,
    NP_LIMIT_F32,
    NP_LIMIT_INT8,
    NP_LIMIT_COUNT
} np_limit;

/* Bytes or operations per microsecond. The first use of each takes milliseconds and allocates, so
 * it is not for a run. It is 0 if the memory to measure it cannot be had. Any thread may call it.
 */
double np_machine_rate(const neap_context *context, np_limit limit);

/* The same, but 0 unless it has been measured. */
double np_machine_known_rate(const neap_context *context, np_limit limit);

/* The first level of memory that holds so much, when it is spread over these threads. */
np_limit np_machine_level(const neap_context *context, uint64_t bytes, int threads);

#endif
