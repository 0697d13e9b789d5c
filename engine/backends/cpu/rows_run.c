/* Running a row or band step. */
#include "backends/cpu/rows_state.h"

static np_rows rows_of(const np_row_source *source, const np_task *task)
{
    char *base = source->place.slot < 0 ? task->scratch : task->slots[source->place.slot];
    return (np_rows){base + source->place.offset, source->pitch, source->mask};
}

static void run_map_rows(const np_row_member *m, const np_task *task, int64_t y, int64_t end)
{
    int64_t bases[NP_MAX_STREAMS];
    for (int i = 0; i < m->map->stream_count; i++) {
        const np_row_source *source = &m->sources[i];
        if (source->mask < 0) {
            bases[i] = np_map_base(&m->map->streams[i], task);
            continue;
        }
        /* Where the whole buffer would begin if its row y were this row of the ring. */
        np_rows ring = rows_of(source, task);
        bases[i] =
            (int64_t)(intptr_t)np_row(&ring, y) - y * source->row_bytes + m->map->streams[i].offset;
    }
    np_map_run(m->map, bases, y * m->per_row, end * m->per_row, task->scratch + m->scratch,
               task->fault);
}

/* A stencil does one strip from `x`, and returns where the next begins. At the end, all give 0. */
static int64_t run_member(const np_rows_step *step, const np_row_member *m, const np_task *task,
                          int64_t y, int64_t end, int64_t x)
{
    char *scratch = task->scratch + m->scratch;
    if (m->kind == NP_STENCIL) {
        np_rows source = rows_of(&m->sources[0], task);
        np_rows result = rows_of(&m->sources[1], task);
        return np_stencil_run(m->state, &source, rows_of(&m->sources[2], task).base, &result, y,
                              (int)(end - y), x, scratch);
    }
    for (int64_t count = step->padded ? 1 : end - y; y < end; y += count) {
        if (m->kind == NP_MAP) {
            run_map_rows(m, task, y, y + count);
            continue;
        }
        np_rows source = rows_of(&m->sources[0], task);
        np_rows result = rows_of(&m->sources[1], task);
        np_reduce_run(m->state, np_row(&source, y), np_row(&result, y), count * m->per_row,
                      scratch);
    }
    return 0;
}

void np_rows_run(const void *state, const np_task *task)
{
    const np_rows_step *step = state;
    int64_t first = task->index * step->rows_per_task;
    int64_t end = np_least(first + step->rows_per_task, step->rows);

    np_rows_position *kept = (np_rows_position *)(void *)(task->scratch + step->position);
    np_rows_position at = np_task_resumed_at(task)
                              ? *kept
                              : (np_rows_position){task->continues ? first : first - step->warm_up};
    while (at.y < end) {
        const np_row_member *m = &step->members[at.member];
        int64_t from = np_most(at.y + m->lead, np_most(first - m->lead, 0));
        int64_t to = np_least(at.y + m->lead + step->chunk, step->rows);
        at.x = from < to ? run_member(step, m, task, from, to, at.x) : 0;
        if (at.x == 0 && ++at.member == step->member_count) {
            at = (np_rows_position){at.y + step->chunk};
        }
        if (at.y < end && np_task_pauses(task, 1)) {
            *kept = at;
            return;
        }
    }
}
