/* A copy of x, and then the updates. Tasks split the groups and the columns. They cannot split the
 * updates, whose order matters, so many of those take several steps. */
#include "ir/scatter.h"
#include "backends/cpu/primitives.h"
#include "base/division.h"
#include "base/element.h"
#include "kernels/half.h"
#include <math.h>
#include <string.h>

#define COPY_BYTES_PER_TASK ((int64_t)128 * 1024)
#define WIDEST_SLICE 4096
#define MOST_STEPS 1024

/* One task's updates within one group. Sizes count elements. */
typedef struct batch {
    void *target;
    const void *positions;
    const void *updates;
    int64_t first, end;
    int64_t columns;
} batch;

typedef struct scatter_state scatter_state;
typedef void (*batch_function)(const scatter_state *s, const batch *work);

struct scatter_state {
    np_place x, positions, updates, result;
    batch_function apply;
    int64_t element_bytes, position_bytes;
    int64_t groups, rows, width, count;
    bool uniform; /* all updates are one element */
    int64_t run;  /* positions come in runs of this many neighbours, which count as one update */
    bool copies;  /* each task first copies its own groups from x */

    int64_t first, end; /* this step's updates */
    int64_t groups_per_task, updates_per_task;
    int64_t slices, pieces; /* how many tasks share the columns, and the updates */
};

static inline int64_t position_at(const void *positions, int64_t bytes, int64_t i)
{
    return bytes == 4 ? ((const int32_t *)positions)[i] : ((const int64_t *)positions)[i];
}

/* Single elements, as in a histogram, get a loop of their own. */
#define DEFINE_RULE(name, type, combined)                                                      \
    static inline __attribute__((always_inline)) void name##_rows(                             \
        const scatter_state *s, const batch work, int64_t width, int64_t columns, int64_t run) \
    {                                                                                          \
        const int64_t rows = s->rows, bytes = s->position_bytes, stride = !s->uniform;         \
        for (int64_t i = work.first; i < work.end; i += run) {                                 \
            int64_t row = position_at(work.positions, bytes, i);                               \
            if ((uint64_t)row < (uint64_t)rows) {                                              \
                type *to = (type *)work.target + row * width;                                  \
                const type *from = (const type *)work.updates + i * width * stride;            \
                for (int64_t c = 0; c < columns; c++) {                                        \
                    type update = from[c * stride];                                            \
                    to[c] = (type)(combined);                                                  \
                }                                                                              \
            }                                                                                  \
        }                                                                                      \
    }                                                                                          \
    static void name(const scatter_state *s, const batch *work)                                \
    {                                                                                          \
        if (s->width * s->run == 1) {                                                          \
            name##_rows(s, *work, 1, 1, 1);                                                    \
        } else {                                                                               \
            name##_rows(s, *work, s->width, work->columns, s->run);                            \
        }                                                                                      \
    }

static inline double float_max(double a, double b)
{
    return isnan(a) || a > b || (a == b && signbit(b)) ? a : b;
}

static inline double float_min(double a, double b)
{
    return -float_max(-a, -b);
}

#define DEFINE_FLOAT_RULES(suffix, type, read, written)                            \
    DEFINE_RULE(add_##suffix, type, written(read(to[c]) + read(update)))           \
    DEFINE_RULE(mul_##suffix, type, written(read(to[c]) * read(update)))           \
    DEFINE_RULE(max_##suffix, type, written(float_max(read(to[c]), read(update)))) \
    DEFINE_RULE(min_##suffix, type, written(float_min(read(to[c]), read(update))))

#define DEFINE_INTEGER_RULES(suffix, type)                              \
    DEFINE_RULE(add_##suffix, type, (uint64_t)to[c] + (uint64_t)update) \
    DEFINE_RULE(mul_##suffix, type, (uint64_t)to[c] * (uint64_t)update) \
    DEFINE_RULE(max_##suffix, type, np_most(to[c], update))             \
    DEFINE_RULE(min_##suffix, type, np_least(to[c], update))

DEFINE_RULE(replace_1, uint8_t, update)
DEFINE_RULE(replace_2, uint16_t, update)
DEFINE_RULE(replace_4, uint32_t, update)
DEFINE_RULE(replace_8, uint64_t, update)
DEFINE_FLOAT_RULES(f16, uint16_t, nk_half_to_float, nk_half_from_double)
DEFINE_FLOAT_RULES(f32, float, (float), (float))
DEFINE_FLOAT_RULES(f64, double, (double), (double))
DEFINE_INTEGER_RULES(i32, int32_t)
DEFINE_INTEGER_RULES(i64, int64_t)

static void replace_wide(const scatter_state *s, const batch *work)
{
    const int64_t row_bytes = s->width * s->element_bytes;
    for (int64_t i = work->first; i < work->end; i += s->run) {
        int64_t row = position_at(work->positions, s->position_bytes, i);
        if (row >= 0 && row < s->rows) {
            memcpy((char *)work->target + row * row_bytes,
                   (const char *)work->updates + i * row_bytes,
                   (size_t)(work->columns * s->element_bytes));
        }
    }
}

static batch_function function_for(const scatter_state *s, np_scatter_rule rule, neap_type type)
{
#define RULES(suffix)                                                \
    {                                                                \
        NULL, add_##suffix, mul_##suffix, max_##suffix, min_##suffix \
    }
    static const batch_function combining[][5] = {
        [NEAP_I32] = RULES(i32), [NEAP_I64] = RULES(i64), [NEAP_F16] = RULES(f16),
        [NEAP_F32] = RULES(f32), [NEAP_F64] = RULES(f64),
    };
#undef RULES
    static const batch_function replacing[] = {
        [1] = replace_1, [2] = replace_2, [4] = replace_4, [8] = replace_8};
    if (rule != NP_SCATTER_REPLACE) {
        return combining[type][rule];
    }
    return s->width * s->run > 4 && !s->uniform ? replace_wide : replacing[s->element_bytes];
}

static void run_copy(const void *state, const np_task *task)
{
    const scatter_state *s = state;
    int64_t first = task->index * COPY_BYTES_PER_TASK;
    int64_t left = s->groups * s->rows * s->width * s->element_bytes - first;
    memcpy((char *)np_address(task, s->result) + first, (char *)np_address(task, s->x) + first,
           (size_t)np_least(left, COPY_BYTES_PER_TASK));
}

static void run_updates(const void *state, const np_task *task)
{
    const scatter_state *s = state;
    int64_t column = task->index % s->slices * WIDEST_SLICE;
    int64_t piece = task->index / s->slices % s->pieces;
    int64_t group = task->index / s->slices / s->pieces * s->groups_per_task;
    batch work = {.first = s->first + piece * s->updates_per_task,
                  .columns = np_least(s->width * s->run - column, WIDEST_SLICE)};
    work.end = np_least(work.first + s->updates_per_task, s->end);
    int64_t group_bytes = s->rows * s->width * s->element_bytes;
    for (int64_t end = np_least(group + s->groups_per_task, s->groups); group < end; group++) {
        char *target = (char *)np_address(task, s->result) + group * group_bytes;
        if (s->copies) {
            memcpy(target, (char *)np_address(task, s->x) + group * group_bytes,
                   (size_t)group_bytes);
        }
        int64_t first_update = s->uniform ? 0 : group * s->count * s->width + column;
        work.target = target + column * s->element_bytes;
        work.positions =
            (char *)np_address(task, s->positions) + group * s->count * s->position_bytes;
        work.updates = (char *)np_address(task, s->updates) + first_update * s->element_bytes;
        s->apply(s, &work);
    }
}

/* An assignment to a slice arrives as constant positions, one for each element. */
static int64_t find_run(const scatter_state *s, const np_access *positions)
{
    if (positions->buffer->kind != NP_BUFFER_CONSTANT || s->count == 0) {
        return 1;
    }
    const char *data =
        (const char *)positions->buffer->data + positions->offset * s->position_bytes;
    int64_t run = s->count;
    int64_t last = -1;
    for (int64_t i = 0; i < s->groups * s->count && run > 1; i++) {
        int64_t row = position_at(data, s->position_bytes, i);
        if (row < 0 || row >= s->rows) {
            return 1;
        }
        run = row == last + 1 ? run : np_common_divisor(run, i);
        last = row;
    }
    /* Tasks would race if they split the columns of runs that overlap. */
    for (int64_t part = np_least(run, WIDEST_SLICE / s->width); part > 1; part--) {
        if (run % part == 0) {
            return part;
        }
    }
    return 1;
}

static void add_copy(np_sink *sink, const np_stage *stage, scatter_state s)
{
    int64_t bytes = np_access_count(&stage->result) * s.element_bytes;
    s.x = np_sink_read(sink, &stage->operands[0]);
    s.result = np_sink_write(sink, &stage->result);
    np_sink_add(sink, &(np_step){.run = run_copy,
                                 .state = np_region_copy(sink->keep, &s, sizeof s),
                                 .task_count = np_ceil_div(bytes, COPY_BYTES_PER_TASK),
                                 .cycles = (double)bytes / 16,
                                 .kernel = "copy"});
}

static double cycles_per_update(const scatter_state *s)
{
    double elements = (double)np_least(s->width * s->run, WIDEST_SLICE);
    double each = s->apply == replace_wide ? (double)s->element_bytes / 16 : 1;
    return (3 + elements * each) / (double)s->run;
}

static void add_updates(np_sink *sink, const np_stage *stage, scatter_state s)
{
    if (s.copies) {
        s.x = np_sink_read(sink, &stage->operands[0]);
    }
    s.positions = np_sink_read(sink, &stage->operands[1]);
    s.updates = np_sink_read(sink, &stage->operands[2]);
    s.result = np_sink_write(sink, &stage->result);
    s.slices = np_ceil_div(s.width, WIDEST_SLICE);
    s.pieces = np_ceil_div(s.end - s.first, s.updates_per_task);
    double cycles = 10 + (double)(s.end - s.first) * cycles_per_update(&s);
    cycles += s.copies ? (double)(s.rows * s.width * s.element_bytes) / 16 : 0;
    s.groups_per_task = np_items_per_task(cycles);
    int64_t tasks = np_ceil_div(s.groups, s.groups_per_task) * s.pieces * s.slices;
    np_sink_add(sink, &(np_step){.run = run_updates,
                                 .state = np_region_copy(sink->keep, &s, sizeof s),
                                 .task_count = tasks,
                                 .cycles = cycles * (double)(s.groups * s.slices),
                                 .kernel = "scatter"});
}

static bool is_uniform(const np_access *access)
{
    for (int axis = 0; axis < access->rank; axis++) {
        if (access->shape[axis] > 1 && access->strides[axis] != 0) {
            return false;
        }
    }
    return true;
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_scatter_details *details = stage->details;
    const np_access *positions = &stage->operands[1];
    scatter_state s = {.element_bytes = (int64_t)neap_type_size(stage->result.type),
                       .position_bytes = (int64_t)neap_type_size(positions->type),
                       .groups = stage->result.shape[0],
                       .rows = stage->result.shape[1],
                       .width = stage->result.shape[2],
                       .count = positions->shape[1],
                       .uniform = is_uniform(&stage->operands[2])};
    s.run = find_run(&s, positions);
    s.apply = function_for(&s, (np_scatter_rule)details->rule, stage->result.type);
    s.updates_per_task = np_items_per_task(cycles_per_update(&s));
    if (!details->permutes) {
        s.updates_per_task = np_most(4 * s.updates_per_task, s.count / MOST_STEPS);
        s.copies = s.count > 0 && s.width <= WIDEST_SLICE &&
                   s.rows * s.width * s.element_bytes <= COPY_BYTES_PER_TASK;
        if (!s.copies) {
            add_copy(sink, stage, s);
        }
    }
    s.updates_per_task = np_round_up(s.updates_per_task, s.run);
    for (; s.end < s.count; s.first = s.end, s.copies = false) {
        s.end = details->permutes ? s.count : np_least(s.first + s.updates_per_task, s.count);
        add_updates(sink, stage, s);
    }
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive;
    return operand == 2 && is_uniform(access);
}

const np_cpu_primitive np_cpu_scatter = {compile, takes_strides};
