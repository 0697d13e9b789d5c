#include "backends/cpu/primitives.h"

#include "backends/cpu/row_stages.h"
#include "backends/cpu/softmax.h"
#include "ir/reduce.h"
#include "kernels/reduction.h"

#include <string.h>

_Static_assert(NP_REDUCE_LENGTH <= NK_REDUCE_LONGEST, "the kernels' stacks must hold a block");

/* A lane of the longest block takes three levels of trees. */
enum { BLOCK_COLUMNS = 1024, WIDEST_FLAT = 512, LEVELS = 3 };

typedef struct np_reduce_state {
    nk_tree_kernel tree;
    nk_row_kernel rows;        /* or NULL */
    nk_softmax_kernel softmax; /* or NULL */
    int64_t length, inner, size;
    int64_t block; /* columns at a time */
    bool flat;     /* the lanes of a narrow slab lie side by side, as one wide row */
} reducer;

/* The tree over any number of rows, as a tree of trees. `spare` has room for each level. */
static void reduce_rows(const reducer *r, char *out, const char *rows, int64_t pitch, int64_t count,
                        int64_t width, char *spare)
{
    int64_t share = 1;
    while (share * NK_REDUCE_FAN < count) {
        share *= NK_REDUCE_FAN;
    }
    if (share == 1) {
        r->tree(out, rows, pitch, (int)count, width);
        return;
    }
    int parts = (int)np_ceil_div(count, share);
    for (int part = 0; part < parts; part++) {
        reduce_rows(r, spare + part * width * r->size, rows + part * share * pitch * r->size, pitch,
                    np_least(share, count - part * share), width,
                    spare + NK_REDUCE_FAN * width * r->size);
    }
    r->tree(out, spare, width, parts, width);
}

/* With a task, it may pause between lanes. */
static void reduce_columns(const reducer *r, const char *slab, char *out, int64_t width,
                           char *scratch, const np_task *task)
{
    int64_t lane_bytes = width * r->size;
    char *spare = scratch + NK_REDUCE_LANES * lane_bytes;
    int64_t lanes = np_least(r->length, NK_REDUCE_LANES);
    int64_t longer = r->length % NK_REDUCE_LANES;
    const int64_t first = task ? np_task_resumed_at(task) : 0;
    for (int64_t lane = first, together; lane < lanes; lane += together) {
        if (task && lane > first && np_task_pauses(task, lane)) {
            return;
        }
        together = !r->flat ? 1 : lane < longer ? longer : lanes - lane;
        reduce_rows(r, scratch + lane * lane_bytes, slab + lane * r->inner * r->size,
                    NK_REDUCE_LANES * r->inner, r->length / NK_REDUCE_LANES + (lane < longer),
                    together * width, spare);
    }
    for (int64_t half = NK_REDUCE_LANES / 2; half > 0; lanes = np_least(lanes, half), half /= 2) {
        if (lanes > half) {
            r->tree(scratch, scratch, half * width, 2, (lanes - half) * width);
        }
    }
    memcpy(out, scratch, (size_t)lane_bytes);
}

static void reduce_block(const reducer *r, const char *source, char *result, int64_t slab,
                         int64_t column, char *scratch, const np_task *task)
{
    reduce_columns(r, source + (slab * r->length * r->inner + column) * r->size,
                   result + (slab * r->inner + column) * r->size,
                   np_least(r->block, r->inner - column), scratch, task);
}

void np_reduce_run(const reducer *r, const void *source, void *result, int64_t count, char *scratch)
{
    if (r->softmax) {
        r->softmax(result, source, count, r->length, (float *)(void *)scratch);
        return;
    }
    if (r->rows) {
        r->rows(result, source, count, r->length);
        return;
    }
    for (int64_t slab = 0; slab < count; slab++) {
        for (int64_t column = 0; column < r->inner; column += r->block) {
            reduce_block(r, source, result, slab, column, scratch, NULL);
        }
    }
}

np_reduce_code np_reduce_compile(np_sink *sink, const np_stage *stage)
{
    const nk_reduction *kernels = sink->context->kernels->reduction;
    const np_access *operand = &stage->operands[0];
    int64_t reduction = ((const np_reduce_details *)stage->details)->reduction;
    reducer *r = NP_NEW(sink->keep, reducer, 1);
    nk_lane lane = nk_storage_lane((nk_storage)operand->type);
    r->tree = kernels->tree[lane][reduction];
    r->length = operand->shape[1];
    r->inner = operand->shape[2];
    r->size = (int64_t)neap_type_size(operand->type);
    if (np_is_softmax(stage)) {
        r->softmax = kernels->softmax;
        return (np_reduce_code){r, (size_t)(np_round_up(r->length, NK_REDUCE_LANES) * r->size),
                                30 + 1.5 * (double)r->length};
    }
    r->rows = r->inner == 1 ? kernels->rows[lane][reduction] : NULL;
    r->flat = r->inner * NK_REDUCE_LANES <= WIDEST_FLAT;
    r->block = np_round_up(np_ceil_div(r->inner, np_ceil_div(r->inner, BLOCK_COLUMNS)), 16);
    int64_t widest = r->flat ? r->inner * NK_REDUCE_LANES : r->block;
    int64_t scratch = NK_REDUCE_LANES * r->block + (LEVELS - 1) * NK_REDUCE_FAN * widest;
    double per_element = r->size == 4 ? 0.2 : 1;
    return (np_reduce_code){r, r->rows ? 0 : (size_t)(scratch * r->size),
                            5 + per_element * (double)(r->length * r->inner)};
}

typedef struct reduce_step {
    const reducer *reducer;
    np_place source, result;
    int64_t slabs, slabs_per_task;
    int64_t blocks; /* tasks per slab, where a slab is too much for one */
} reduce_step;

static void run_reduce(const void *state, const np_task *task)
{
    const reduce_step *step = state;
    const reducer *r = step->reducer;
    const char *source = np_address(task, step->source);
    char *result = np_address(task, step->result);
    if (step->slabs_per_task == 1 && !r->rows) {
        reduce_block(r, source, result, task->index / step->blocks,
                     task->index % step->blocks * r->block, task->scratch, task);
        return;
    }
    int64_t first = task->index * step->slabs_per_task;
    np_reduce_run(r, source + first * r->length * r->inner * r->size,
                  result + first * r->inner * r->size,
                  np_least(step->slabs_per_task, step->slabs - first), task->scratch);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    np_reduce_code code = np_reduce_compile(sink, stage);
    reduce_step *step = NP_NEW(sink->keep, reduce_step, 1);
    *step = (reduce_step){code.state, np_sink_read(sink, stage->operands),
                          np_sink_write(sink, &stage->result), stage->result.shape[0],
                          np_items_per_task(code.cycles_per_slab)};
    step->blocks = step->slabs_per_task > 1 ? 1 : np_ceil_div(code.state->inner, code.state->block);
    np_sink_add(sink, &(np_step){.run = run_reduce,
                                 .state = step,
                                 .task_count =
                                     np_ceil_div(step->slabs, step->slabs_per_task) * step->blocks,
                                 .scratch_bytes = code.scratch_bytes,
                                 .cycles = code.cycles_per_slab * (double)step->slabs,
                                 .kernel = "reduce"});
}

const np_cpu_primitive np_cpu_reduce = {compile, NULL};
