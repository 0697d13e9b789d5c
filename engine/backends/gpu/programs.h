/* A GPU's compiled kernels, which all its plans share. Any thread may use them. */
#ifndef NP_BACKENDS_GPU_PROGRAMS_H
#define NP_BACKENDS_GPU_PROGRAMS_H

#include "runtime/backend.h"

struct np_gpu;

/* A kernel that a plan wants. Its text calls it `neap_kernel`. */
typedef struct np_gpu_order {
    const char *text;
    size_t length;
    int threads;
    const np_origin *origin;
    void **kernel; /* receives the driver's handle, which is good while `sink->lasting` lasts */
} np_gpu_order;

/* Whether the target's device had it. */
bool np_gpu_recall(np_sink *sink, const np_gpu_order *order);

/* As one program. */
void np_gpu_build(np_sink *sink, const np_gpu_order *orders, size_t count);

/* Of the programs that no plan uses, frees all but the latest. */
void np_gpu_trim_programs(struct np_gpu *gpu, size_t most_kept);

#endif
