#include "backends/cpu/interpreter/pairs.h"

#include <string.h>

typedef struct value {
    np_action *maker; /* NULL unless it can still begin a pair */
    nk_pair_step step;
    int x, y;
    int users;
} value;

static bool is_constant_limit(const np_schedule *schedule, int number)
{
    uint32_t bits = UINT32_MAX;
    if (number < schedule->constant_count) {
        memcpy(&bits, schedule->constants[number].lanes, sizeof bits);
    }
    return bits <= 0x7F800000;
}

/* What the action does to its operand number `k`, with the other one as y. */
static nk_pair_step step_of(const np_schedule *schedule, const np_action *action, int k)
{
    static const nk_pair_step steps[NK_OPCODE_COUNT] = {
        [NK_ADD] = NK_STEP_ADD,         [NK_SUB] = NK_STEP_SUB,      [NK_MUL] = NK_STEP_MUL,
        [NK_NEG] = NK_STEP_NEG,         [NK_ABS] = NK_STEP_ABS,      [NK_SQRT] = NK_STEP_SQRT,
        [NK_CONVERT] = NK_STEP_CONVERT, [NK_MAX] = NK_STEP_AT_LEAST, [NK_MIN] = NK_STEP_AT_MOST};
    nk_pair_step step = steps[action->opcode];
    bool limits = step == NK_STEP_AT_LEAST || step == NK_STEP_AT_MOST;
    if (action->lane != NK_LANE_F32 || nk_lane_size(action->operand_lane) != 4 ||
        (limits && !is_constant_limit(schedule, action->operands[1 - k]))) {
        return NK_STEP_NONE;
    }
    return step == NK_STEP_SUB && k == 1 ? NK_STEP_SUB_FROM : step;
}

static void count_users(const np_schedule *schedule, value *values)
{
    for (int i = 0; i < schedule->tile_action_count; i++) {
        const np_action *action = &schedule->tile_actions[i];
        int operands = action->kind == NP_ACTION_MAP ? nk_opcode_operands(action->opcode)
                                                     : np_action_operands(action);
        for (int k = 0; k < operands; k++) {
            values[action->operands[k]].users++;
        }
    }
}

static bool use_pair(const np_schedule *schedule, np_action *action, int k, const value *first)
{
    nk_map_kernel kernel = schedule->kernels->find_pair(first->step, step_of(schedule, action, k));
    if (kernel) {
        int other = nk_opcode_operands(action->opcode) == 2 ? action->operands[1 - k] : first->x;
        const int operands[NP_MAX_CHANNELS] = {first->x, first->y, other, other};
        memcpy(action->operands, operands, sizeof operands);
        action->kernel.map = kernel;
    }
    return kernel != NULL;
}

/* The later operand goes first, which keeps fewer tiles alive. A merged action loses its result. */
static void pair_up(const np_schedule *schedule, value *values, np_action *action)
{
    int later = action->operands[1] > action->operands[0];
    for (int k = later, tries = 0; tries < 2; k = 1 - k, tries++) {
        value *first = &values[action->operands[k]];
        if (first->maker && first->users == 1 && use_pair(schedule, action, k, first)) {
            first->maker->result = -1;
            return;
        }
    }
    int k = step_of(schedule, action, 0) == NK_STEP_NONE;
    value *result = &values[action->result];
    *result = (value){action, step_of(schedule, action, k), action->operands[k],
                      action->operands[1 - k], result->users};
    result->maker = result->step != NK_STEP_NONE ? action : NULL;
    use_pair(schedule, action, k, &(value){.x = result->x, .y = result->x});
}

void np_pair_actions(np_region *work, np_schedule *schedule, int value_count)
{
    value *values = NP_NEW(work, value, value_count);
    np_action *actions = schedule->tile_actions;
    count_users(schedule, values);
    for (int i = 0; i < schedule->tile_action_count; i++) {
        if (actions[i].kind == NP_ACTION_MAP) {
            pair_up(schedule, values, &actions[i]);
        }
    }
    int count = 0;
    for (int i = 0; i < schedule->tile_action_count; i++) {
        if (actions[i].result >= 0) {
            actions[count++] = actions[i];
        }
    }
    schedule->tile_action_count = count;
}
