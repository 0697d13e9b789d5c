/* From the text of a kernel to the step that launches it.
 *
 *     np_gpu_kernel k = np_gpu_begin(sink, "fill");
 *     np_gpu_pass_buffer(&k, "float", "y", np_sink_write(sink, result));
 *     np_gpu_pass_i32(&k, "count", count);
 *     np_text_print(&k.body, "int i = group_x * 256 + thread_x;\nif (i < count) y[i] = 1;\n");
 *     k.threads = 256;
 *     k.groups = (count + 255) / 256;
 *     np_gpu_launch(&k);
 *
 * The kernel's name, parameters and braces are written around the body, which sees what was passed
 * and the ints group_x and thread_x. A grid has one dimension. The body must not ask the device for
 * its group or the size of the grid, since a large grid takes several launches.
 *
 * Equal text is compiled once for a device, whatever the numbers passed and the counts of groups.
 */
#ifndef NP_BACKENDS_GPU_LAUNCH_H
#define NP_BACKENDS_GPU_LAUNCH_H

#include "backends/gpu/driver.h"
#include "base/text.h"
#include "runtime/backend.h"

typedef struct np_gpu_argument {
    const char *type, *name;
    int bytes;      /* of a number; 0 for a buffer */
    np_place place; /* a number is in its offset */
} np_gpu_argument;

typedef struct np_gpu_kernel {
    np_sink *sink;
    const np_gpu *gpu;
    np_step step; /* for `kernel`, and if wanted `cycles`, `generic` and `origin` */
    np_text body;
    int threads; /* of a group */
    int64_t groups;
    NP_LIST(np_gpu_argument) arguments;
} np_gpu_kernel;

/* For the sink's target. The step's name must last as long as the plan. */
np_gpu_kernel np_gpu_begin(np_sink *sink, const char *name);

/* The body gets a pointer to global memory of that type. One that begins "const " promises that the
 * kernel writes that memory through no other. Names are not copied, and must not begin "neap_". */
void np_gpu_pass_buffer(np_gpu_kernel *kernel, const char *type, const char *name, np_place place);
void np_gpu_pass_i32(np_gpu_kernel *kernel, const char *name, int32_t number);
void np_gpu_pass_i64(np_gpu_kernel *kernel, const char *name, int64_t number);

/* Adds the step. Raises if the device cannot take so many threads, groups or arguments. */
void np_gpu_launch(np_gpu_kernel *kernel);

/* The back end's `finish`: builds the kernels that the target's device lacks, as one program. It
 * and np_gpu_launch() keep their notes in the target's `state`. */
bool np_gpu_finish(np_sink *sink);

/* The generator defines this. It begins each program. */
void np_gpu_write_prelude(np_text *source, const np_gpu *gpu);

#endif
