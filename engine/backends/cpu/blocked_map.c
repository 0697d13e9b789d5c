#include "backends/cpu/blocked_map.h"

#include "backends/cpu/loop_order.h"
#include "backends/cpu/map.h"
#include "backends/cpu/primitives.h"

/* A block is walked in several interleaved passes, so it should stay in the first cache. */
#define BLOCK_ITERATIONS 2048
#define SHORTEST_CUT 16

typedef struct blocked_step {
    const np_map *map;
    int outer_loops; /* the map's first ones, which a block does not walk */
    int cut_loop;
    int64_t cut_length, cuts;
    int64_t within; /* a block's iterations for each one of the cut loop */
    int64_t blocks, blocks_per_task;
} blocked_step;

static void run_block(const blocked_step *step, const np_task *task, int64_t block)
{
    np_map part = *step->map;
    int64_t first = block % step->cuts * step->cut_length;
    int64_t length = np_least(step->cut_length, part.extents[step->cut_loop] - first);
    int64_t bases[NP_MAX_STREAMS];
    for (int i = 0; i < part.stream_count; i++) {
        bases[i] =
            np_map_base(&part.streams[i], task) + first * part.streams[i].strides[step->cut_loop];
    }
    block /= step->cuts;
    for (int loop = step->outer_loops - 1; loop >= 0; block /= part.extents[loop--]) {
        for (int i = 0; i < part.stream_count; i++) {
            bases[i] += block % part.extents[loop] * part.streams[i].strides[loop];
        }
    }
    part.extents[step->cut_loop] = length;
    np_map_run(&part, bases, 0, length * step->within, task->scratch, task->fault);
}

static void run_blocks(const void *state, const np_task *task)
{
    const blocked_step *step = state;
    int64_t block = task->index * step->blocks_per_task;
    for (int64_t end = np_least(block + step->blocks_per_task, step->blocks); block < end;
         block++) {
        run_block(step, task, block);
    }
}

static void cut_into_blocks(blocked_step *state, const np_loop_nest *nest, np_loop_order order)
{
    int cut = state->outer_loops = (int)np_least(order.rows, order.columns);
    state->cut_loop = nest->depth - (cut == order.rows ? 2 : 1);
    state->within = np_product(nest->extents + cut + 1, nest->depth - cut - 1);
    int64_t extent = nest->extents[cut];
    int64_t cuts = np_ceil_div(extent, np_most(BLOCK_ITERATIONS / state->within, 4 * SHORTEST_CUT));
    state->cut_length = np_round_up(np_ceil_div(extent, cuts), SHORTEST_CUT);
    state->cuts = np_ceil_div(extent, state->cut_length);
    state->blocks = np_product(nest->extents, cut) * state->cuts;
}

bool np_try_blocked_map(np_sink *sink, const np_loop_nest *nest)
{
    np_loop_order order = np_choose_loops(nest, BLOCK_ITERATIONS / 4);
    if (order.rows == nest->depth - 2 && order.columns == nest->depth - 1) {
        return false;
    }
    np_loop_nest moved = np_reorder_loops(sink->work, nest, order);
    blocked_step *state = NP_NEW(sink->keep, blocked_step, 1);
    np_step step = {.run = run_blocks, .state = state, .kernel = "blocked map"};
    state->map = np_map_create(sink, &moved, (np_map_hints){0}, &step);
    cut_into_blocks(state, nest, order);
    state->blocks_per_task = np_items_per_task(step.cycles / (double)state->blocks);
    step.task_count = np_ceil_div(state->blocks, state->blocks_per_task);
    step.scratch_bytes = state->map->code->scratch_bytes;
    for (int i = 0; i < moved.program.stream_count; i++) {
        if (moved.walks[i].buffer) {
            np_sink_use(sink, moved.walks[i].buffer,
                        moved.program.streams[i].role == NP_STREAM_WRITE, 0);
        }
    }
    np_sink_add(sink, &step);
    return true;
}
