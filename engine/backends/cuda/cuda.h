/* The driver for CUDA, over NVIDIA's driver API and NVRTC, which it loads at run time. */
#ifndef NP_BACKENDS_CUDA_CUDA_H
#define NP_BACKENDS_CUDA_CUDA_H

#include <neap/context.h>

/* Adds the devices and their pinned memory. One thread at a time. NEAP_ERROR_UNSUPPORTED says why
 * there is none. */
neap_status np_cuda_discover(neap_context *context, neap_error *error);

#endif
