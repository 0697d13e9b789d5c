#ifndef NP_BACKENDS_CPU_INTERPRETER_HOMES_H
#define NP_BACKENDS_CPU_INTERPRETER_HOMES_H

#include "backends/cpu/interpreter/schedule.h"

/* Chooses the tile, and where each of the schedule's values lives. Returns the scratch's size. */
size_t np_assign_homes(np_sink *sink, np_schedule *schedule, int value_count, np_map_hints hints);

/* The operands may repeat. */
static inline int np_action_operands(const np_action *action)
{
    return action->kind == NP_ACTION_LOAD || action->kind == NP_ACTION_COUNT ? 0 : NP_MAX_CHANNELS;
}

static inline int np_action_results(const np_schedule *schedule, const np_action *action)
{
    return action->kind == NP_ACTION_LOAD ? schedule->streams[action->stream].channels
                                          : action->kind != NP_ACTION_STORE;
}

#endif
