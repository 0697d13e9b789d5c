/* On AMD, AVX2's masked store takes as long as twenty plain ones. So the tail that the hints expect
 * is stored in plain pieces. */
#ifndef NP_JIT_TAIL_STORE_H
#define NP_JIT_TAIL_STORE_H

#include "backends/cpu/jit/function.h"

/* Stores the tail's part of the register `value`, and may overwrite the register `spare`. */
void np_jit_store_tail_avx2(np_jit_function *f, const np_jit_node *store, int value, int spare);

#endif
