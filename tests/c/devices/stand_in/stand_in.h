/* One library that stands in for libcuda, libnvrtc and libOpenCL. It holds its caller to the rules
 * of those interfaces, and aborts with a message at a breach. Queued work is done only at a wait.
 *
 * Its OpenCL kernels do nothing. Its NVRTC compiles for the CPU, so that kernels really run:
 *
 *     LD_LIBRARY_PATH=build/tests/stand_in/emulated build/bin/neap run --device cuda:0 ... */
#ifndef TESTS_DEVICES_STAND_IN_H
#define TESTS_DEVICES_STAND_IN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct stand_in_state {
    /* What it pretends. */
    int platforms, devices; /* OpenCL's first platform has only CPUs */
    int cuda_version;       /* of the driver, as in 12040; its NVRTC is 12.4, for sm_50 to sm_90 */
    int architecture;
    const char *opencl_version;
    int start_code; /* of cuInit */
    size_t memory;  /* that it really has, whatever it reports */
    int kernel_threads;
    bool emulates;
    bool resets_locale;
    const char *log;     /* if set, builds fail with this */
    const char *failing; /* if set, the function of this name fails */
    long fails_at;       /* among `calls`; or 0 */

    /* What it has seen. */
    long calls; /* that could fail */
    long objects, queues, waits, launches, builds, programs, pageable_copies, copies;
    size_t used;
    char options[256]; /* of the last build */
} stand_in_state;

#define STAND_IN_DEFAULTS                                                                     \
    {                                                                                         \
        .platforms = 2, .devices = 1, .cuda_version = 99000, .architecture = 86,              \
        .opencl_version = "OpenCL C 1.2 stand-in", .memory = 1 << 30, .kernel_threads = 1024, \
        .emulates = true                                                                      \
    }

#endif
