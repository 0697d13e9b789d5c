/* What the processor and the operating system offer. */
#ifndef NP_BASE_CPU_H
#define NP_BASE_CPU_H

#include "kernels/kernels.h"
#include <neap/core.h>

typedef struct np_cpu {
    char name[64];
    char features[256];
    bool runs[NK_ISA_COUNT];             /* built in, and supported by both */
    bool has_dot_products[NK_ISA_COUNT]; /* the set's optional ones, of bytes */
    size_t cache_bytes[3];               /* never 0 */
    int usable_cores;                    /* after affinity and the container's quota */
    size_t memory_bytes;                 /* physical, or the container's limit */
} np_cpu;

void np_cpu_detect(np_cpu *cpu);

/* Monotonic nanoseconds. */
int64_t np_clock(void);

#endif
