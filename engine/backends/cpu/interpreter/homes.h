#ifndef NP_BACKENDS_CPU_INTERPRETER_HOMES_H
#define NP_BACKENDS_CPU_INTERPRETER_HOMES_H

#include "backends/cpu/interpreter/schedule.h"

/* Chooses the tile, and where each of the schedule's values lives. Returns the scratch's size. */
size_t np_assign_homes(np_sink *sink, np_schedule *schedule, int value_count, np_map_hints hints);

#endif
