/* The CPU's kernel registry: how each primitive that is a stage of its own becomes steps. */
#ifndef NP_BACKENDS_CPU_PRIMITIVES_H
#define NP_BACKENDS_CPU_PRIMITIVES_H

#include "base/checked.h"
#include "runtime/backend.h"

typedef struct np_cpu_primitive {
    /* Adds one or more steps that write every element of the stage's result. */
    void (*compile)(np_sink *sink, const np_stage *stage);

    /* Whether an operand that is not row-major is taken as it is. Otherwise it is copied first, and
     * so it is if this is NULL. */
    bool (*takes_strides)(const np_value *primitive, int operand, const np_access *access);
} np_cpu_primitive;

/* X(kind, name) */
#define NP_CPU_PRIMITIVES(X)          \
    X(REDUCE, reduce)                 \
    X(POOL, pool)                     \
    X(MATMUL, matmul)                 \
    X(CONV, conv)                     \
    X(INTEGER_MATMUL, integer_matmul) \
    X(INTEGER_CONV, integer_conv)     \
    X(RECURRENT, recurrent)           \
    X(SCATTER, scatter)               \
    X(SCAN, scan)                     \
    X(TOP_K, top_k)                   \
    X(FILTER, filter)                 \
    X(DELAY, delay)                   \
    X(FIR, fir)                       \
    X(BLOCKS, blocks)                 \
    X(POLYPHASE, polyphase)           \
    X(FFT, fft)                       \
    X(CALLBACK, callback)             \
    X(CHECK, check)                   \
    X(RESAMPLE, resample)

#define NP_DECLARE(kind, name) extern const np_cpu_primitive np_cpu_##name;
NP_CPU_PRIMITIVES(NP_DECLARE)
#undef NP_DECLARE

/* How many items of this cost make one task. */
static inline int64_t np_items_per_task(double cycles_per_item)
{
    return np_most(1, (int64_t)(NP_TASK_CYCLES / (cycles_per_item + 0.01)));
}

/* count * size, for memory that can outgrow its step's operands. It raises past the bytes of the
 * largest value, so that a few such sizes still add up without overflow. */
static inline int64_t np_working_bytes(np_sink *sink, int64_t count, int64_t size)
{
    int64_t bytes;
    if (!NP_MUL_FITS(count, size, &bytes) || bytes > 8 * NP_MOST_ELEMENTS) {
        np_raise(sink->trap, NEAP_ERROR_LIMIT, "its working memory would pass any memory limit");
    }
    return bytes;
}

/* Adds aligned room to the step's scratch, and returns its offset. */
static inline size_t np_step_reserve(np_step *step, int64_t bytes)
{
    size_t offset = step->scratch_bytes;
    step->scratch_bytes += (size_t)np_round_up(bytes, NP_ALIGNMENT);
    return offset;
}

#endif
