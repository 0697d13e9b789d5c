/* Pipelines that run wholly on a GPU: opencl:0, and cuda:0, each where it is found. */
#ifndef TESTS_SUPPORT_DEVICES_H
#define TESTS_SUPPORT_DEVICES_H

#include "support/pipelines.h"

/* The next one's name, and then NULL. It skips the test if there is none at all. */
const char *gpu_after(const char *name);
#define FOR_EACH_GPU(name) \
    for (const char *name = gpu_after(NULL); (name); (name) = gpu_after(name))

/* In op_context(), without fallback. The text is called "t.yaml". */
neap_pipeline *pipeline_for(const char *device, const char *text);

uint64_t builds_of(const char *device);

/* The text of a graph with an output for each of the expressions, which ';' separates. Its inputs
 * are a, b, c and so on, with the types of these tensors. The next call reuses the text.
 */
const char *graph_of_expressions(const char *expressions, const neap_arg *inputs, size_t count);

/* Every output must match the CPU's, as in assert_tensor(). Each new kernel costs a build. */
#define assert_gpus_agree(expressions, tolerance, ...) \
    check_gpus_agree(expressions, tolerance, ITEMS(neap_arg, __VA_ARGS__), __FILE__, __LINE__)
void check_gpus_agree(const char *expressions, double tolerance, const neap_arg *inputs,
                      size_t count, const char *file, int line);

/* The same for one run of a pipeline that was made from this text. */
void check_against_cpu(neap_pipeline *pipeline, const char *text, double tolerance,
                       const neap_arg *inputs, size_t count, const char *file, int line);
#define assert_like_cpu(pipeline, text, tolerance, ...) \
    check_against_cpu(pipeline, text, tolerance, ITEMS(neap_arg, __VA_ARGS__), __FILE__, __LINE__)

#endif
