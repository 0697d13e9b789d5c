/* A long line takes three parts: the totals of its blocks, their own scan, and the blocks again. */
#include "ir/scan.h"
#include "backends/cpu/primitives.h"
#include "kernels/fetch.h"

#define COLUMNS 64
#define ROWS_AHEAD 8
#define SUM_BYTES 8

/* Some columns of one block. The step counts elements, and is negative in reverse. */
typedef struct block {
    const void *from;
    void *to;          /* NULL if only the totals are wanted */
    const void *start; /* the sums so far, or NULL for none */
    void *totals;
    int64_t rows, columns, step;
    bool exclusive;
} block;

typedef struct scan_state {
    np_place from, to;
    np_place sums; /* [outer, blocks, inner]: totals to write, or else starts to read */
    void (*add_up)(const block *work);
    np_scan_details details;
    bool totals_only;
    int64_t element_bytes;
    int64_t outer, length, inner;
    int64_t blocks, strips; /* per line, and across the columns */
    int64_t units, units_per_task;
} scan_state;

/* The rows of a strip lie too far apart for the CPU to foresee. */
static inline void fetch_row(const block *w, int64_t first, int64_t size)
{
    nk_fetch_run(NK_FIRST_CACHE, w->from, first * size, COLUMNS * size);
    if (w->to) {
        nk_fetch_run(NK_FIRST_CACHE, w->to, first * size, COLUMNS * size);
    }
}

/* One column keeps its sum in a register, and several take the rows in memory order. The compiler
 * makes vectors of a whole strip's row, as that has no branch. */
#define DEFINE_SCAN(name, type, sum_type)                                                         \
    static void name##_strip_row(sum_type *restrict sums, const type *restrict from,              \
                                 type *restrict to)                                               \
    {                                                                                             \
        for (int c = 0; c < COLUMNS; c++) {                                                       \
            sums[c] += from[c];                                                                   \
            to[c] = (type)sums[c];                                                                \
        }                                                                                         \
    }                                                                                             \
    static inline                                                                                 \
        __attribute__((always_inline)) void name##_rows(block w, sum_type *sums, int64_t columns) \
    {                                                                                             \
        type unwanted[COLUMNS];                                                                   \
        for (int64_t c = 0; c < columns; c++) {                                                   \
            sums[c] = w.start ? ((const sum_type *)w.start)[c] : 0;                               \
        }                                                                                         \
        const bool in_vectors = columns == COLUMNS && !(w.exclusive && w.to);                     \
        for (int64_t row = 0, at = 0; in_vectors && row < w.rows; row++, at += w.step) {          \
            fetch_row(&w, at + ROWS_AHEAD * w.step, sizeof(type));                                \
            name##_strip_row(sums, (const type *)w.from + at,                                     \
                             w.to ? (type *)w.to + at : unwanted);                                \
        }                                                                                         \
        for (int64_t row = 0, at = 0; !in_vectors && row < w.rows; row++, at += w.step) {         \
            for (int64_t c = 0; c < columns; c++) {                                               \
                sum_type before = sums[c];                                                        \
                sums[c] += ((const type *)w.from)[at + c];                                        \
                if (w.to) {                                                                       \
                    ((type *)w.to)[at + c] = (type)(w.exclusive ? before : sums[c]);              \
                }                                                                                 \
            }                                                                                     \
        }                                                                                         \
        for (int64_t c = 0; c < columns && w.totals; c++) {                                       \
            ((sum_type *)w.totals)[c] = sums[c];                                                  \
        }                                                                                         \
    }                                                                                             \
    static void name(const block *work)                                                           \
    {                                                                                             \
        if (work->columns == 1) {                                                                 \
            sum_type sum;                                                                         \
            name##_rows(*work, &sum, 1);                                                          \
        } else {                                                                                  \
            sum_type sums[COLUMNS];                                                               \
            name##_rows(*work, sums, work->columns);                                              \
        }                                                                                         \
    }

DEFINE_SCAN(scan_f32, float, double)
DEFINE_SCAN(scan_f64, double, double)
DEFINE_SCAN(scan_i32, uint32_t, uint64_t)
DEFINE_SCAN(scan_i64, uint64_t, uint64_t)

static void scan_unit(const scan_state *s, const np_task *task, int64_t unit)
{
    int64_t column = unit % s->strips * COLUMNS;
    int64_t block_index = unit / s->strips;
    int64_t done = block_index % s->blocks * NP_SCAN_BLOCK;
    int64_t row =
        block_index / s->blocks * s->length + (s->details.reverse ? s->length - 1 - done : done);
    int64_t offset = (row * s->inner + column) * s->element_bytes;
    char *sums = NULL;
    if (s->blocks > 1) {
        sums = (char *)np_address(task, s->sums) + (block_index * s->inner + column) * SUM_BYTES;
    }
    const bool is_last = s->length - done <= NP_SCAN_BLOCK; /* so nothing starts from its total */
    s->add_up(&(block){.from = (char *)np_address(task, s->from) + offset,
                       .to = s->totals_only ? NULL : (char *)np_address(task, s->to) + offset,
                       .start = s->totals_only ? NULL : sums,
                       .totals = s->totals_only ? sums : NULL,
                       .rows = !is_last         ? NP_SCAN_BLOCK
                               : s->totals_only ? 0
                                                : s->length - done,
                       .columns = np_least(s->inner - column, COLUMNS),
                       .step = s->details.reverse ? -s->inner : s->inner,
                       .exclusive = s->details.exclusive});
}

static void run(const void *state, const np_task *task)
{
    const scan_state *s = state;
    int64_t first = task->index * s->units_per_task;
    for (int64_t unit = first; unit < np_least(first + s->units_per_task, s->units); unit++) {
        scan_unit(s, task, unit);
    }
}

static void add_step(np_sink *sink, const scan_state *s)
{
    int64_t elements = np_least(s->length, NP_SCAN_BLOCK) * np_least(s->inner, COLUMNS);
    double cycles = 60 + 3 * (double)elements;
    scan_state *kept = np_region_copy(sink->keep, s, sizeof *s);
    kept->units_per_task = np_items_per_task(cycles);
    np_sink_add(sink, &(np_step){.run = run,
                                 .state = kept,
                                 .task_count = np_ceil_div(s->units, kept->units_per_task),
                                 .cycles = cycles * (double)s->units,
                                 .kernel = "scan"});
}

static void add_scan(np_sink *sink, const np_access *from, const np_access *to,
                     np_scan_details details)
{
    static void (*const functions[])(const block *) = {
        [NEAP_I32] = scan_i32, [NEAP_I64] = scan_i64, [NEAP_F32] = scan_f32, [NEAP_F64] = scan_f64};
    scan_state s = {.add_up = functions[from->type],
                    .details = details,
                    .element_bytes = (int64_t)neap_type_size(from->type),
                    .outer = from->shape[0],
                    .length = from->shape[1],
                    .inner = from->shape[2],
                    .blocks = np_ceil_div(from->shape[1], NP_SCAN_BLOCK),
                    .strips = np_ceil_div(from->shape[2], COLUMNS)};
    s.units = s.outer * s.blocks * s.strips;
    if (s.blocks > 1) {
        np_access totals = {.type = neap_type_is_float(from->type) ? NEAP_F64 : NEAP_I64,
                            .rank = 3,
                            .shape = {s.outer, s.blocks, s.inner},
                            .strides = {s.blocks * s.inner, s.inner, 1}};
        totals.buffer = np_sink_temporary(sink, np_access_count(&totals) * SUM_BYTES);
        s.totals_only = true;
        s.from = np_sink_read(sink, from);
        s.sums = np_sink_write(sink, &totals);
        add_step(sink, &s);

        np_access starts = totals;
        starts.buffer = np_sink_temporary(sink, totals.buffer->bytes);
        add_scan(sink, &totals, &starts, (np_scan_details){.exclusive = true});
        s.totals_only = false;
        s.sums = np_sink_read(sink, &starts);
    }
    s.from = np_sink_read(sink, from);
    s.to = np_sink_write(sink, to);
    add_step(sink, &s);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    add_scan(sink, &stage->operands[0], &stage->result, *(const np_scan_details *)stage->details);
}

const np_cpu_primitive np_cpu_scan = {compile, NULL};
