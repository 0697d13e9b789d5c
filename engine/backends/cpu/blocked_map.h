/* A map whose innermost loops are short, as when pixels or channels are shuffled. Walked in order,
 * it would spend its time between rows. It is cut into blocks along a longer loop instead, and
 * within a block that loop serves as the rows or the columns. */
#ifndef NP_BACKENDS_CPU_BLOCKED_MAP_H
#define NP_BACKENDS_CPU_BLOCKED_MAP_H

#include "runtime/backend.h"

/* Adds one step and returns true, if that should be faster than np_compile_map(). */
bool np_try_blocked_map(np_sink *sink, const np_loop_nest *nest);

#endif
