/* What the benchmark calls. Each `repeat` loops in C, so no other language's overhead is timed.
 * A failure prints its cause and ends the process. */
#ifndef BENCH_NATIVE_RUNNERS_H
#define BENCH_NATIVE_RUNNERS_H

#include <neap/neap.h>

enum { MOST_ARRAYS = 16 };

typedef struct bench_array {
    const char *name;
    void *data;
    neap_spec spec;
} bench_array;

/* `arrays` holds the inputs and then the outputs. */
typedef struct bench_job {
    const char *graph; /* YAML text for Neap; an ONNX model for ONNX Runtime */
    size_t graph_bytes;
    const char *path; /* a file to load instead */
    bench_array arrays[MOST_ARRAYS];
    int inputs, outputs;
    int threads;
    const char *isa;
    bool jit;
    int64_t most_batch;       /* unless 0, Neap prepares every first axis from 1 up to this */
    bool has_constant_factor; /* lets oneDNN reorder the second array beforehand */
} bench_job;

static inline size_t array_bytes(const bench_array *array)
{
    neap_type type = array->spec.type;
    size_t bytes = type == NEAP_I64 ? 8 : type == NEAP_I32 || type == NEAP_F32 ? 4 : 1;
    for (int axis = 0; axis < array->spec.rank; axis++) {
        bytes *= (size_t)array->spec.shape[axis];
    }
    return bytes;
}

typedef struct neap_runner neap_runner;
NEAP_API neap_runner *neap_runner_create(const bench_job *job);
NEAP_API void neap_runner_repeat(neap_runner *runner, int64_t count);
NEAP_API void neap_runner_output_specs(neap_runner *runner, neap_spec *outputs);
NEAP_API uint64_t neap_runner_arena_bytes(neap_runner *runner);
NEAP_API uint64_t neap_runner_allocations(neap_runner *runner);
NEAP_API void neap_runner_free(neap_runner *runner);

/* Compiles and prepares the graph afresh each time. */
NEAP_API void neap_runner_plan(neap_runner *runner, int64_t count);

typedef struct onnxruntime_runner onnxruntime_runner;
NEAP_API onnxruntime_runner *onnxruntime_runner_create(const bench_job *job);
NEAP_API void onnxruntime_runner_repeat(onnxruntime_runner *runner, int64_t count);
NEAP_API void onnxruntime_runner_free(onnxruntime_runner *runner);
NEAP_API const char *onnxruntime_runner_version(void);

/* The matrix product of the first two arrays. */
typedef struct onednn_runner onednn_runner;
NEAP_API onednn_runner *onednn_runner_create(const bench_job *job);
NEAP_API void onednn_runner_repeat(onednn_runner *runner, int64_t count);
NEAP_API void onednn_runner_free(onednn_runner *runner);
NEAP_API const char *onednn_runner_version(void);

NEAP_API void chain_by_hand(const bench_job *job, int64_t count);
NEAP_API void tone_map_by_hand(const bench_job *job, int64_t count);

/* The limits: copying the first input to the first output, and a million independent FMAs. */
NEAP_API void copy_by_hand(const bench_job *job, int64_t count);
NEAP_API void multiply_add_by_hand(const bench_job *job, int64_t count);

#endif
