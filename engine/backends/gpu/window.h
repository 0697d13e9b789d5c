/* The text that slides a window over x [N, spatial..., C], for convolutions and pools. */
#ifndef NP_BACKENDS_GPU_WINDOW_H
#define NP_BACKENDS_GPU_WINDOW_H

#include "backends/gpu/gpu.h"
#include "ir/window.h"

/* The length of x_kept: the window's offset, a zero point, and its origin along each axis. */
#define NP_GPU_KEPT (2 + NP_MAX_WINDOW_RANK)

/* All of these are about the tap whose coordinates are in the array `tap`. */
typedef struct np_gpu_window {
    /* Statements that fill x_kept from `x_start` and from `line`, which counts windows. They leave
     * the number of the image in `line`. */
    const char *of_line;
    const char *exists; /* a condition */
    const char *offset; /* from x_kept[0] */
    const char *loops;  /* the head of a statement that is repeated for each tap that exists */
} np_gpu_window;

/* Declares RANK, `tap`, and for each axis: `counts` of windows, the `moves` between them, where the
 * first `starts`, its `taps`, and the `jumps` between those. The kernel may change them. */
np_gpu_window np_gpu_write_window(np_kernel *k, const np_stage *stage, const np_window *window);

/* Declares an array of indices, which stays in registers if only unrolled loops walk it. */
void np_gpu_write_array(np_kernel *k, const char *name, const int64_t *numbers, int count);

#endif
