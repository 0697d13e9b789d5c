/* One step moves the state to its next place. Another runs the inner plan on each frame that the
 * block completes, a slice of its tasks at a time, and adds up the results.
 *
 * The sums form one line: the block's own output, and then the next pending state. A frame that
 * ends after n frames of the block is added from position n - 1. */
#include "backends/cpu/primitives.h"
#include "ir/audio.h"
#include "runtime/plan.h"

#include <string.h>

enum { BYTES_PER_TASK = 128 * 1024 };

typedef struct inner_param {
    size_t slot;
    np_place place;
} inner_param;

typedef struct blocks_state {
    np_blocks_details details;
    np_place x, history, y, pending, next_pending, memory, next_memory;
    np_place frame, result; /* of the inner plan */
    const inner_param *params;
    int param_count;
    int64_t frames;
    int64_t x_row, y_row, memory_bytes; /* in bytes */
    int64_t sum_tasks;                  /* of the first step */
    int64_t slices;                     /* tasks per frame, of the second */
    bool wide;
} blocks_state;

/* How far the inner plan has come. It lives in the scratch memory. */
typedef struct cursor {
    size_t step;
    int64_t task;
    double cycles;
} cursor;

/* The address of a byte of the sums. `end` is lowered to where that piece of the line ends. */
static char *sums_at(const blocks_state *s, const np_task *task, int64_t at, int64_t *end)
{
    const int64_t own = s->frames * s->y_row;
    if (at >= own) {
        return (char *)np_address(task, s->next_pending) + (at - own);
    }
    *end = np_least(*end, own);
    return (char *)np_address(task, s->y) + at;
}

static void carry_over(const void *state, const np_task *task)
{
    const blocks_state *s = state;
    if (task->index >= s->sum_tasks) {
        const int64_t at = (task->index - s->sum_tasks) * BYTES_PER_TASK;
        memcpy((char *)np_address(task, s->next_memory) + at,
               (char *)np_address(task, s->memory) + at,
               (size_t)np_least(s->memory_bytes - at, BYTES_PER_TASK));
        return;
    }
    const int64_t pending = s->details.size * s->y_row;
    int64_t at = task->index * BYTES_PER_TASK;
    const int64_t last = np_least(at + BYTES_PER_TASK, s->frames * s->y_row + pending);
    while (at < last) {
        int64_t end = at < pending ? np_least(last, pending) : last;
        char *to = sums_at(s, task, at, &end);
        if (at < pending) {
            memcpy(to, (char *)np_address(task, s->pending) + at, (size_t)(end - at));
        } else {
            memset(to, 0, (size_t)(end - at));
        }
        at = end;
    }
}

static void visit_states(const blocks_state *s, const np_task *task, bool commits)
{
    const np_plan *plan = s->details.plan;
    char *memory = (char *)((int64_t *)np_address(task, s->next_memory) + NP_BLOCKS_HEADER);
    for (size_t i = 0; i < plan->state_count; i++) {
        if (commits) {
            np_state_commit(&plan->states[i], (void *)memory, plan->slots);
        } else {
            np_state_bind(&plan->states[i], (void *)memory, plan->slots);
        }
        memory += np_state_size(&plan->states[i].layout);
    }
}

static void begin_frame(const blocks_state *s, const np_task *task, int64_t end)
{
    const np_plan *plan = s->details.plan;
    const int64_t size = s->details.size, old = np_most(size - end, 0), fresh = size - old;
    char *frame = np_address(task, s->frame);
    if (s->x_row > 0) {
        memcpy(frame, (char *)np_address(task, s->history) + fresh * s->x_row,
               (size_t)(old * s->x_row));
        memcpy(frame + old * s->x_row, (char *)np_address(task, s->x) + (end - fresh) * s->x_row,
               (size_t)(fresh * s->x_row));
    }
    plan->slots[0] = frame;
    plan->slots[1 + plan->param_count] = np_address(task, s->result);
    for (int i = 0; i < s->param_count; i++) {
        plan->slots[s->params[i].slot] = np_address(task, s->params[i].place);
    }
    visit_states(s, task, false);
}

static void end_frame(const blocks_state *s, const np_task *task, int64_t end)
{
    const char *from = np_address(task, s->result);
    int64_t at = (end - 1) * s->y_row;
    for (const int64_t last = at + s->details.size * s->y_row; at < last;) {
        int64_t stop = last;
        void *to = sums_at(s, task, at, &stop);
        for (int64_t i = 0; s->wide && i < (stop - at) / 8; i++) {
            ((double *)to)[i] += ((const double *)(const void *)from)[i];
        }
        for (int64_t i = 0; !s->wide && i < (stop - at) / 4; i++) {
            ((float *)to)[i] += ((const float *)(const void *)from)[i];
        }
        from += stop - at;
        at = stop;
    }
    visit_states(s, task, true);
}

static bool has_faulted(const np_task *task)
{
    return atomic_load_explicit(&task->fault->raised, memory_order_relaxed);
}

/* Runs inner tasks until their cycles reach the budget. */
static void advance(const np_plan *plan, const np_task *task, cursor *at, double budget)
{
    while (at->step < plan->step_count && at->cycles < budget && !has_faulted(task)) {
        const np_step *step = &plan->steps[at->step];
        if (at->task < step->task_count) {
            np_task inner = *task;
            inner.slots = plan->slots;
            inner.scratch = plan->scratch[0];
            inner.index = at->task;
            inner.continues = at->task > 0;
            inner.bookmark = NULL;
            step->run(step->state, &inner);
            at->cycles += step->cycles / (double)step->task_count;
        }
        if (++at->task >= step->task_count) {
            at->task = 0;
            at->step++;
        }
    }
}

static void run_slice(const void *state, const np_task *task)
{
    const blocks_state *s = state;
    const int64_t hop = s->details.hop, slice = task->index % s->slices;
    const int64_t phase = (int64_t)(*(uint64_t *)np_address(task, s->memory) % (uint64_t)hop);
    if (task->index == 0) {
        *(int64_t *)np_address(task, s->next_memory) = (phase + s->frames) % hop;
    }
    const int64_t end = (task->index / s->slices + 1) * hop - phase;
    if (end > s->frames || has_faulted(task)) {
        return;
    }
    cursor *at = (cursor *)(void *)task->scratch;
    if (slice == 0) {
        *at = (cursor){0};
        begin_frame(s, task, end);
    }
    const bool is_last = slice == s->slices - 1;
    advance(s->details.plan, task, at, is_last ? 1e300 : (double)(slice + 1) * NP_TASK_CYCLES);
    if (is_last && !has_faulted(task)) {
        end_frame(s, task, end);
    }
}

static void add_carry_over(np_sink *sink, const np_stage *stage, blocks_state *s)
{
    const np_access *operands = stage->operands;
    s->y = np_sink_write(sink, &stage->result);
    s->pending = np_sink_read(sink, &operands[NP_BLOCKS_PENDING]);
    s->next_pending = np_sink_next_state(sink, &operands[NP_BLOCKS_PENDING]);
    s->memory = np_sink_read(sink, &operands[NP_BLOCKS_MEMORY]);
    s->next_memory = np_sink_next_state(sink, &operands[NP_BLOCKS_MEMORY]);
    const int64_t sum_bytes = (s->frames + s->details.size) * s->y_row;
    s->sum_tasks = np_ceil_div(sum_bytes, BYTES_PER_TASK);
    np_sink_add(
        sink, &(np_step){.run = carry_over,
                         .state = s,
                         .task_count = s->sum_tasks + np_ceil_div(s->memory_bytes, BYTES_PER_TASK),
                         .cycles = (double)(sum_bytes + s->memory_bytes) / 16,
                         .kernel = "blocks state"});
}

static void take_params(np_sink *sink, const np_stage *stage, blocks_state *s)
{
    const np_plan *plan = s->details.plan;
    const int64_t *ports = stage->operands[NP_BLOCKS_PORTS].buffer->data;
    s->param_count = stage->operand_count - NP_BLOCKS_PARAMS;
    inner_param *params = NP_NEW(sink->keep, inner_param, s->param_count);
    for (int i = 0; i < s->param_count; i++) {
        params[i] = (inner_param){1 + (size_t)ports[i],
                                  np_sink_read(sink, &stage->operands[NP_BLOCKS_PARAMS + i])};
        for (size_t k = 0; k < plan->ties.count; k++) {
            if (plan->ties.items[k].is_param && plan->ties.items[k].port == (size_t)ports[i]) {
                sink->trap->site = &stage->origin->site;
                np_raise(sink->trap, NEAP_ERROR_UNSUPPORTED,
                         "blocks: param %d of the graph is used as an attribute there, so it "
                         "cannot be given here; change its default instead",
                         (int)ports[i] + 1);
            }
        }
    }
    s->params = params;
}

static np_place inner_buffer(np_sink *sink, size_t bytes)
{
    return np_sink_use(sink, np_sink_temporary(sink, np_most((int64_t)bytes, 1)), true, 0);
}

static void add_frames(np_sink *sink, const np_stage *stage, blocks_state *s)
{
    const np_plan *plan = s->details.plan;
    np_step step = {.run = run_slice,
                    .state = s,
                    .ordered = true,
                    .scratch_bytes = sizeof(cursor),
                    .kernel = "blocks"};
    double cycles = (double)(s->details.size * s->y_row);
    for (size_t i = 0; i < plan->step_count; i++) {
        cycles += plan->steps[i].cycles;
        step.on_caller = step.on_caller || plan->steps[i].on_caller;
        step.generic = step.generic ? step.generic : plan->steps[i].generic;
    }
    s->x = np_sink_read(sink, &stage->operands[NP_BLOCKS_SIGNAL]);
    s->history = np_sink_read(sink, &stage->operands[NP_BLOCKS_HISTORY]);
    s->frame = inner_buffer(sink, plan->inputs[0].bytes);
    s->result = inner_buffer(sink, plan->outputs[0].bytes);
    np_sink_write(sink, &stage->result);
    take_params(sink, stage, s);
    const int64_t most_frames = np_ceil_div(s->frames, s->details.hop);
    const double wanted = cycles / NP_TASK_CYCLES;
    const int64_t most = NP_MOST_ELEMENTS / most_frames; /* so that the tasks can be counted */
    s->slices = wanted < (double)most ? (int64_t)wanted + 1 : most;
    step.task_count = most_frames * s->slices;
    step.cycles = cycles * (double)most_frames;
    np_sink_add(sink, &step);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *x = &stage->operands[NP_BLOCKS_SIGNAL], *y = &stage->result;
    blocks_state *s = NP_NEW(sink->keep, blocks_state, 1);
    *s = (blocks_state){*(const np_blocks_details *)stage->details,
                        .frames = y->shape[0],
                        .x_row = x->shape[1] * (int64_t)neap_type_size(x->type),
                        .y_row = y->shape[1] * (int64_t)neap_type_size(y->type),
                        .memory_bytes = np_access_count(&stage->operands[NP_BLOCKS_MEMORY]) * 8,
                        .wide = y->type == NEAP_F64};
    add_carry_over(sink, stage, s);
    add_frames(sink, stage, s);
}

const np_cpu_primitive np_cpu_blocks = {compile, NULL};
