/* Reductions, alone and among the stages of a row group. */
#ifndef NP_BACKENDS_GPU_REDUCE_H
#define NP_BACKENDS_GPU_REDUCE_H

#include "backends/gpu/nest.h"

/* Declares the local memory that any number of reductions share, and returns its size. */
int64_t np_reduce_begin(np_kernel *k);

/* The statements by which a whole group makes the results from `first` up to `end`, both of which
 * are declared already. They are at most a batch: a barrier in a loop makes some compilers crawl.
 */
void np_reduce_text(np_kernel *k, const np_stage *stage, np_locator *locate);

/* How many results a group makes at once. */
int64_t np_reduce_batch(const np_stage *stage);

/* Returns false, having added nothing, if the stages are better off as kernels of their own. */
bool np_gpu_compile_rows(np_sink *sink, const np_group *group);

#endif
