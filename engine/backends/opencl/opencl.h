/* The driver for OpenCL 1.2 and later, which it loads at run time. */
#ifndef NP_BACKENDS_OPENCL_OPENCL_H
#define NP_BACKENDS_OPENCL_OPENCL_H

#include <neap/context.h>

/* Adds the devices of every platform, GPUs first, and their pinned memory. One thread at a time.
 * NEAP_ERROR_UNSUPPORTED says why there is none. */
neap_status np_opencl_discover(neap_context *context, neap_error *error);

#endif
