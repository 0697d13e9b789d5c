#ifndef NP_BACKENDS_CPU_INTERPRETER_PAIRS_H
#define NP_BACKENDS_CPU_INTERPRETER_PAIRS_H

#include "backends/cpu/interpreter/schedule.h"

/* Merges tile actions two by two where one kernel does both, and picks the quicker kernels for
 * limits that are constants. */
void np_pair_actions(np_region *work, np_schedule *schedule, int value_count);

#endif
