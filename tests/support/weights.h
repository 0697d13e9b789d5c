/* Graphs around one matrix of weights, for tests of the cache. */
#ifndef TESTS_SUPPORT_WEIGHTS_H
#define TESTS_SUPPORT_WEIGHTS_H

#include "support/ops.h"

/* The weights are f32[SIDE, SIDE], which pack to the same size on every instruction set. */
enum { SIDE = 192, WEIGHT_BYTES = SIDE * SIDE * 4 };

/* Of one thread, and deaf to the environment. 0 is the default of either limit. */
neap_context *context_with_limits(size_t packed_bytes, size_t memory_limit);

neap_tensor *filled_weights(neap_context *context, float value);

/* matmul(x, w), or matmul(x, w * factor) where `factor` is not NULL. `x` is f32[N, SIDE]. */
neap_graph *product_graph(neap_context *context, neap_tensor *w, const neap_arg *factor);

/* A pipeline of that graph with a plan for one row. */
neap_pipeline *planned(neap_graph *graph);

/* The sum of the weights' first column, as the pipeline computes it from `rows` rows of ones. */
double column_sum(neap_pipeline *pipeline, int64_t rows);

/* The same from a pipeline that is made and released. */
double column_sum_of(neap_graph *graph);

neap_cache_stats cache_of(const neap_context *context);

#endif
