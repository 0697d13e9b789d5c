#include "backends/cpu/contraction/repack.h"

#include "backends/cpu/primitives.h"

typedef struct repack_step {
    np_repacking work;
    int64_t per_task;
    np_place from, to;
} repack_step;

static void run_repack(const void *state, const np_task *task)
{
    const repack_step *s = state;
    int64_t first = task->index * s->per_task;
    s->work.pack(s->work.user, np_address(task, s->to), np_address(task, s->from), first,
                 np_least(first + s->per_task, s->work.items));
}

np_buffer *np_repack(np_sink *sink, const np_access *operand, const np_repacking *work)
{
    np_buffer *buffer = np_sink_temporary(sink, work->bytes);
    repack_step *s = NP_NEW(sink->keep, repack_step, 1);
    s->work = *work;
    s->work.user = np_region_copy(sink->keep, work->user, work->user_bytes);
    s->per_task = np_items_per_task(work->cycles / (double)work->items);
    s->from = np_sink_read(sink, operand);
    s->to = np_sink_use(sink, buffer, true, 0);
    np_sink_add(sink, &(np_step){.run = run_repack,
                                 .state = s,
                                 .task_count = np_ceil_div(work->items, s->per_task),
                                 .cycles = work->cycles,
                                 .kernel = "pack"});
    return buffer;
}
