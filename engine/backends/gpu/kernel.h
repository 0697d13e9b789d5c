/* Writes the text of one kernel, for OpenCL and CUDA alike, and makes a step of it.
 *
 * Sizes, strides and offsets are arguments, so that other shapes reuse the compiled kernel. Nothing
 * of the user's goes into the text. Besides plain C, it may use:
 *
 *   u8 i8 u16 i16 u32 i32 i64 u64 f32 f64   and `index` and `uindex`: 32 bits, unless it is wide
 *   u32x4                                   a word of 16 bytes, which must be aligned
 *   THREAD, THREADS, GROUP, ITEM            in one dimension; ITEM is GROUP * THREADS + THREAD
 *   GLOBAL, LOCAL                           before the type of a pointer
 *   BARRIER()                               for local and global memory, within a group
 *   UNROLL                                  before a loop
 *   LEAST(a, b), MOST(a, b), INFINITY, fma
 *   from_f16(u16), to_f16(f32)              f16 is stored as u16
 *
 * Names of one letter and a number, or that end in '_', are the writer's own. A macro ends with
 * the kernel that defines it. */
#ifndef NP_BACKENDS_GPU_KERNEL_H
#define NP_BACKENDS_GPU_KERNEL_H

#include "base/checked.h"
#include "base/text.h"
#include "runtime/backend.h"

typedef struct np_kernel {
    np_sink *sink;
    int threads; /* of a group */

    /* Set by a large buffer, number or grid, or by the caller. Otherwise they all lie below 2^30.
     */
    bool is_wide;

    /* The rest is the writer's own. */
    np_text locals, body;
    const char *line_end;
    NP_LIST(struct np_kernel_memory) memories;
    NP_LIST(int64_t) numbers;
} np_kernel;

/* What a device gives one group. */
int np_gpu_most_threads(const np_device *device); /* a power of two, at most 256 */
int64_t np_gpu_local_bytes(const np_device *device);
int np_gpu_compute_units(const np_device *device);
bool np_gpu_has_f64(const np_device *device);

/* With np_gpu_most_threads(), which the caller may lower. */
np_kernel np_kernel_begin(np_sink *sink);

/* Adds a step that runs this many groups. `name` is an identifier that outlives the plan. */
void np_kernel_finish(np_kernel *k, const char *name, int64_t groups);

/* One or more lines of the kernel's body. Not for floats, which printf spells by the locale. */
void np_kernel_line(np_kernel *k, const char *format, ...) NEAP_PRINTF(2, 3);

/* Text that lasts until the plan is made. */
#define NP_KERNEL_TEXT(k, ...) np_region_print((k)->sink->work, __VA_ARGS__)

/* An expression of type `index` for a number. It is an argument while the device allows more. */
const char *np_kernel_argument(np_kernel *k, int64_t number);

/* Each of these declares its names where the text now stands. The first takes names separated by
 * spaces, and a number for each: NP_KERNEL_NUMBERS(k, "rows columns", 3, 4). */
void np_kernel_numbers(np_kernel *k, const char *names, const int64_t *numbers);
#define NP_KERNEL_NUMBERS(k, names, ...) np_kernel_numbers(k, names, (const int64_t[]){__VA_ARGS__})

/* A pointer to the first element. They also declare the use on the sink. */
void np_kernel_read(np_kernel *k, const char *name, const np_access *access);
void np_kernel_write(np_kernel *k, const char *name, const np_access *access);

/* An array in local memory, aligned to 16 bytes, which the whole kernel sees. */
void np_kernel_local(np_kernel *k, const char *name, neap_type type, int64_t count);

/* Declares PUT(at, value), a statement that finishes one element of the stage's result: it stores
 * it if that is needed, and applies the epilogue if there is one. `at` is the row-major position,
 * and the value has the result's stored type. Use it once for each element. */
void np_kernel_result(np_kernel *k, const np_stage *stage);

/* How an element is stored: "u8" for bool and "u16" for f16. */
const char *np_kernel_type(neap_type type);
const char *np_kernel_lane(nk_lane lane);

/* An exact expression for a number in a lane. */
const char *np_kernel_constant(np_kernel *k, nk_lane lane, double number);

/* An expression for an opcode from NK_ADD on, but not from NK_WRAP to NK_NARROW_NEAREST. It
 * evaluates each operand once. Those that it does not take are NULL. */
const char *np_kernel_operation(np_kernel *k, nk_opcode opcode, nk_lane lane, const char *a,
                                const char *b, const char *c);

/* From a stored element to its lane, and back. The value must lie within the type's range. */
const char *np_kernel_widened(np_kernel *k, neap_type type, const char *element);
const char *np_kernel_narrowed(np_kernel *k, neap_type type, const char *value);

/* A statement that fails the run, unless something else has: `position` is not within `size`. */
void np_kernel_fault(np_kernel *k, const np_origin *origin, const char *position, const char *size);

/* Declares a pointer to a buffer's element `offset`. The tag is as in np_use. */
void np_kernel_pointer(np_kernel *k, const char *name, np_buffer *buffer, neap_type type,
                       int64_t offset, bool writes, int tag);

/* The same as an expression, for the element at another. */
const char *np_kernel_address(np_kernel *k, np_buffer *buffer, neap_type type, const char *at,
                              bool writes, int tag);

/* Makes the kernel wide if an index can be this large. */
void np_kernel_reaches(np_kernel *k, int64_t number);

/* A constant from the bits of its lane. */
const char *np_kernel_bits(np_kernel *k, nk_lane lane, int64_t bits);

static inline bool np_lane_is_float(nk_lane lane)
{
    return lane == NK_LANE_F32 || lane == NK_LANE_F64;
}

/* How many different buffers one kernel can take. */
int np_gpu_most_buffers(const np_device *device);

/* The local memory that a group should keep within, so that several fit a compute unit. */
int64_t np_gpu_group_bytes(const np_kernel *k);

#endif
