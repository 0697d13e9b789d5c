/* A task takes a band of sequences in one direction through a stretch of time. Between steps of
 * time, the states live at the end of the result. */
#include "backends/cpu/contraction/cell.h"
#include "backends/cpu/contraction/sweep.h"

#include <string.h>

#define BAND_ROWS (2 * NK_TILE_ROWS)

/* With more stretches than this, one ordered step takes the place of a step for each. */
#define MOST_STEPS 256

/* Beside the products, for one unit of one gate, and for one run of the cell's program. */
#define CYCLES_PER_GATE 4
#define CYCLES_PER_CELL 400

typedef struct recurrence {
    const np_cell_program *programs[2];
    np_weights weights;
    np_place operands[NP_RECURRENT_STATE + 2], result;
    const np_origin *origin;
    int64_t steps, batch, units;
    int64_t line; /* the bytes of `units` elements */
    int64_t register_bytes, gate_bytes;
    int directions, gates, states, extras;
    bool reversed; /* the first direction */
    int64_t bands, stretch;
} recurrence;

typedef struct stretches {
    const recurrence *all;
    int64_t first;
} stretches;

typedef struct band {
    const recurrence *all;
    const np_task *task;
    int side;
    int64_t first, rows;
    np_cell_frame frame;
} band;

/* The band's rows at one position on the first axis of the result. */
static char *result_at(const band *b, int64_t position)
{
    const recurrence *r = b->all;
    int64_t row = (position * r->directions + b->side) * r->batch + b->first;
    return (char *)np_address(b->task, r->result) + row * r->line;
}

static const char *operand_at(const band *b, int operand, int64_t line)
{
    return (const char *)np_address(b->task, b->all->operands[operand]) + line * b->all->line;
}

/* `pitch` counts lines. */
static void load(const band *b, int index, const char *from, int64_t pitch)
{
    char *to = np_cell_register(&b->frame, index);
    int64_t line = b->all->line;
    for (int64_t row = 0; row < b->rows; row++) {
        memcpy(to + row * line, from + row * pitch * line, (size_t)line);
    }
}

static const int64_t *lengths_of(const band *b)
{
    return (const int64_t *)np_address(b->task, b->all->operands[NP_RECURRENT_LENGTHS]) + b->first;
}

static void begin_sequences(const band *b)
{
    const recurrence *r = b->all;
    for (int i = 0; i < r->states; i++) {
        const char *initial = operand_at(b, NP_RECURRENT_STATE + i, b->side * r->batch + b->first);
        memcpy(result_at(b, r->steps + i), initial, (size_t)(b->rows * r->line));
    }
    const int64_t *lengths = lengths_of(b);
    for (int64_t row = 0; row < b->rows; row++) {
        if (lengths[row] < 0 || lengths[row] > r->steps) {
            np_fault_report(b->task->fault, r->origin, lengths[row], r->steps + 1);
        }
    }
}

static void advance(const band *b, int64_t time)
{
    const recurrence *r = b->all;
    size_t line = (size_t)r->line, bytes = (size_t)b->rows * line;
    int64_t pitch = r->directions * r->gates;
    int64_t first_gate = (time * r->batch + b->first) * pitch + b->side * r->gates;
    for (int i = 0; i < r->gates; i++) {
        load(b, NP_CELL_GATE + i, operand_at(b, NP_RECURRENT_INPUT, first_gate + i), pitch);
    }
    np_cell_run(b->all->programs[b->side], &b->frame);

    char *output = result_at(b, time);
    memcpy(output, np_cell_register(&b->frame, NP_CELL_STATE), bytes);
    const int64_t *lengths = lengths_of(b);
    for (int i = 0; i < r->states; i++) {
        char *fresh = np_cell_register(&b->frame, NP_CELL_STATE + i);
        char *kept = result_at(b, r->steps + i);
        for (int64_t row = 0; row < b->rows; row++) {
            if (time >= lengths[row]) {
                memcpy(fresh + row * r->line, kept + row * r->line, line);
                memset(output + row * r->line, 0, line);
            }
        }
        memcpy(kept, fresh, bytes);
    }
}

static void fill_frame(band *b, nk_pair *rows)
{
    static const nk_pair one_tap = {0, 0};
    const recurrence *r = b->all;
    for (int64_t row = 0; row < b->rows; row++) {
        rows[row] = (nk_pair){row * r->units, row * r->units};
    }
    b->frame = (np_cell_frame){.registers = b->task->scratch,
                               .register_bytes = r->register_bytes,
                               .count = b->rows * r->units,
                               .gate_bytes = r->gate_bytes,
                               .product = {.weights = np_weights_address(&r->weights, b->task) +
                                                      b->side * r->gates * r->gate_bytes,
                                           .rows = rows,
                                           .row_count = b->rows,
                                           .taps = &one_tap,
                                           .tap_count = 1,
                                           .columns = r->units,
                                           .depth = r->units,
                                           .source_step = 1,
                                           .weight_step = r->weights.weight_step,
                                           .panel_step = r->weights.panel_step,
                                           .accumulates = true}};
    for (int i = 0; i < r->extras; i++) {
        load(b, NP_CELL_EXTRA + i, operand_at(b, NP_RECURRENT_EXTRA, b->side * r->extras + i), 0);
    }
    for (int i = 0; i < r->states; i++) {
        load(b, NP_CELL_STATE + i, result_at(b, r->steps + i), 1);
    }
}

static void run(const void *state, const np_task *task)
{
    const stretches *part = state;
    const recurrence *r = part->all;
    int64_t lane = task->index % (r->bands * r->directions);
    int64_t first = (part->first + task->index / (r->bands * r->directions)) * r->stretch;
    band b = {r, task, (int)(lane / r->bands), lane % r->bands * BAND_ROWS};
    b.rows = np_least(BAND_ROWS, r->batch - b.first);
    if (first == 0) {
        begin_sequences(&b);
    }
    nk_pair rows[BAND_ROWS];
    fill_frame(&b, rows);
    bool backwards = r->reversed || b.side == 1;
    for (int64_t i = first; i < np_least(first + r->stretch, r->steps); i++) {
        advance(&b, backwards ? r->steps - 1 - i : i);
    }
}

static recurrence *describe(np_sink *sink, const np_stage *stage)
{
    const np_recurrent_details *details = stage->details;
    const np_access *result = &stage->result;
    int64_t size = (int64_t)neap_type_size(result->type);
    recurrence *r = NP_NEW(sink->keep, recurrence, 1);
    *r = (recurrence){.origin = stage->origin,
                      .steps = result->shape[0] - np_cell_states(details),
                      .batch = result->shape[2],
                      .units = result->shape[3],
                      .line = result->shape[3] * size,
                      .directions = np_cell_directions(details),
                      .gates = np_cell_gates(details),
                      .states = np_cell_states(details),
                      .extras = details->peepholes ? 3 : details->linear_before_reset != 0,
                      .reversed = details->direction == NP_REVERSE};
    r->bands = np_ceil_div(r->batch, BAND_ROWS);
    r->register_bytes = np_round_up(np_least(r->batch, BAND_ROWS) * r->line, NP_ALIGNMENT);
    for (int side = 0; side < r->directions; side++) {
        r->programs[side] = np_cell_compile(sink, details, side, result->type);
    }
    np_weight_layout layout = {.stack = {1, {{r->directions * r->gates, r->units * r->units}}},
                               .taps = {1, 0},
                               .depth = {r->units, 1},
                               .columns = {r->units, r->units}};
    r->weights = np_weights_prepare(sink, &stage->operands[NP_RECURRENT_WEIGHTS], &layout, false);
    r->gate_bytes = np_stack_offset(&r->weights.stack, 1) * size;
    return r;
}

static void declare_uses(np_sink *sink, const np_stage *stage, recurrence *r)
{
    np_weights_use(sink, &r->weights);
    for (int i = 0; i < stage->operand_count; i++) {
        if (i != NP_RECURRENT_WEIGHTS) {
            r->operands[i] = np_sink_read(sink, &stage->operands[i]);
        }
    }
    r->result = np_sink_write(sink, &stage->result);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    neap_type type = stage->result.type;
    recurrence *r = describe(sink, stage);
    double gate_cycles =
        (double)r->units * np_block_cycles(NK_BLOCK_PRODUCT, type) + CYCLES_PER_GATE;
    double cell_cycles =
        (double)(np_least(r->batch, BAND_ROWS) * r->gates * r->units) * gate_cycles +
        CYCLES_PER_CELL;
    r->stretch = np_items_per_task(cell_cycles);
    int64_t count = np_most(1, np_ceil_div(r->steps, r->stretch)), lanes = r->bands * r->directions;
    int64_t per_step = lanes > 1 && sink->threads > 1 && count <= MOST_STEPS ? 1 : count;

    for (int64_t first = 0; first < count; first += per_step) {
        declare_uses(sink, stage, r);
        stretches part = {r, first};
        np_sink_add(sink, &(np_step){
                              .run = run,
                              .state = np_region_copy(sink->keep, &part, sizeof part),
                              .task_count = per_step * lanes,
                              .ordered = per_step > 1,
                              .scratch_bytes = (size_t)(NP_CELL_REGISTERS * r->register_bytes),
                              .cycles = cell_cycles * (double)lanes *
                                        (double)np_least(r->steps, per_step * r->stretch),
                              .kernel = r->states == 2 ? "lstm" : "gru",
                              .generic = np_block_generic(NK_BLOCK_PRODUCT, type),
                          });
    }
}

const np_cpu_primitive np_cpu_recurrent = {compile, NULL};
