/* A row group as one kernel. Each group of threads takes a few rows through all the stages, and
 * keeps what passes between them in local memory as far as that goes. */
#include "backends/gpu/reduce.h"

enum { POOL_BYTES = 16 * 1024, WORK_PER_THREAD = 8 };

typedef struct rows_kernel {
    np_kernel k; /* first, so that a locator finds the rest */
    const np_group *group;
    int64_t *offsets; /* of each inner buffer in the pool, or -1 */
} rows_kernel;

static const char *locate(np_kernel *k, np_buffer *buffer, neap_type type, const char *at,
                          bool writes, int tag)
{
    const rows_kernel *r = (const rows_kernel *)k;
    for (int i = 0; i < r->group->inner_count; i++) {
        if (r->group->inner[i] == buffer && r->offsets[i] >= 0) {
            const int64_t row = buffer->bytes / r->group->rows / (int64_t)neap_type_size(type);
            const char *offset = np_kernel_argument(k, r->offsets[i]);
            np_kernel_reaches(k, buffer->most_bytes);
            return NP_KERNEL_TEXT(k, "((LOCAL %s *)(pool + %s) + (%s - top * %s))",
                                  np_kernel_type(type), offset, at, np_kernel_argument(k, row));
        }
    }
    return np_kernel_address(k, buffer, type, at, writes, tag);
}

/* Returns how many rows fit, which is at most `wanted`. */
static int64_t fill_pool(rows_kernel *r, int64_t pool_bytes, int64_t wanted)
{
    const np_group *group = r->group;
    int64_t row_bytes = 0;
    r->offsets = NP_NEW(r->k.sink->work, int64_t, group->inner_count);
    for (int i = 0; i < group->inner_count; i++) {
        const int64_t bytes = np_round_up(group->inner[i]->bytes / group->rows, sizeof(int64_t));
        r->offsets[i] = row_bytes + bytes <= pool_bytes ? row_bytes : -1;
        row_bytes += r->offsets[i] < 0 ? 0 : bytes;
    }
    const int64_t rows = np_least(wanted, np_most(1, pool_bytes / np_most(row_bytes, 1)));
    for (int i = 0; i < group->inner_count; i++) {
        r->offsets[i] *= rows;
    }
    return rows;
}

static int64_t work_of(const np_stage *stage)
{
    return stage->nest ? np_nest_iterations(stage->nest) : np_access_count(stage->operands);
}

static void write_stage(rows_kernel *r, const np_stage *stage)
{
    np_kernel *k = &r->k;
    const int64_t count = stage->nest ? work_of(stage) : np_access_count(&stage->result);
    const char *each = np_kernel_argument(k, count / r->group->rows);
    np_kernel_line(k, "{ const index first = top * %s, end = bottom * %s;", each, each);
    if (stage->nest) {
        const np_nest_text t = np_nest_begin(k, stage->nest);
        np_kernel_line(k, "for (index at = first + THREAD; at < end; at += THREADS) {");
        np_nest_coordinates(&t, "at", NULL);
        for (int i = 0; i < stage->nest->program.stream_count; i++) {
            t.places[i] = np_nest_place(&t, i, locate, false);
        }
        np_nest_program(&t, "1");
        np_kernel_line(k, "}");
    } else {
        np_reduce_text(k, stage, locate);
    }
    np_kernel_line(k, "}");
}

static void count_buffer(void *user, np_buffer *buffer, bool writes)
{
    (void)buffer, (void)writes;
    ++*(int *)user;
}

bool np_gpu_compile_rows(np_sink *sink, const np_group *group)
{
    int buffers = 0;
    int64_t work = 1, most_rows = INT64_MAX;
    for (int i = 0; i < group->stage_count; i++) {
        const np_stage *stage = group->stages[i];
        np_stage_visit(stage, count_buffer, &buffers);
        work = np_most(work, work_of(stage) / group->rows);
        if (!stage->nest) {
            const int64_t results = np_access_count(&stage->result) / group->rows;
            most_rows = np_least(most_rows, np_reduce_batch(stage) / results);
        }
    }
    if (most_rows == 0 || buffers > np_gpu_most_buffers(sink->target->device)) {
        return false;
    }
    rows_kernel r = {np_kernel_begin(sink), group};
    np_kernel *k = &r.k;
    const int64_t pool_bytes = np_least(POOL_BYTES, np_gpu_group_bytes(k) - np_reduce_begin(k));
    most_rows = np_least(most_rows, np_ceil_div((int64_t)k->threads * WORK_PER_THREAD, work));
    const int64_t each = fill_pool(&r, pool_bytes, most_rows);
    np_kernel_local(k, "pool", NEAP_U8, pool_bytes);
    NP_KERNEL_NUMBERS(k, "rows each", group->rows, each);
    np_kernel_line(k, "const index top = GROUP * each, bottom = LEAST(top + each, rows);");
    for (int i = 0; i < group->stage_count; i++) {
        np_kernel_line(k, "%s", i > 0 ? "BARRIER();" : "");
        write_stage(&r, group->stages[i]);
    }
    np_kernel_finish(k, "rows", np_ceil_div(group->rows, each));
    return true;
}
