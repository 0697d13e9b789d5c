#ifndef NPU_H
#define NPU_H

#include <neap/plugin.h>

/* An accelerator, simulated in plain C. It has memory of its own, multiplies f32 matrices, and can
 * put each element of a result through a few more operations on the way out. */
neap_backend npu_backend(void);

#endif
