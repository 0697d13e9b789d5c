/* On AMD, AVX2's masked store takes as long as twenty plain ones, and AVX-512's holds up any load
 * from the lanes that it skips, such as the next row's. So the tail that the hints expect is stored
 * in plain pieces. */
#ifndef NP_JIT_TAIL_STORE_H
#define NP_JIT_TAIL_STORE_H

#include "backends/cpu/jit/function.h"

/* Stores the tail's part of the register `value`, and may overwrite the register `spare`. */
void np_jit_store_tail(np_jit_function *f, const np_jit_node *store, int value, int spare);

#endif
