/* A task takes a band of sequences in one direction through a stretch of time, with their states in
 * its scratch. Between tasks, the states live at the end of the result. */
#include "backends/cpu/contraction/cell.h"
#include "backends/cpu/contraction/sweep.h"

#include <string.h>

#define BAND_ROWS (2 * NK_TILE_ROWS)

/* A thread with fewer rows than this would wait on the weights as long as with all of them. */
#define FEWEST_SHARED_ROWS 3

/* With more stretches than this, one ordered step takes the place of a step for each. */
#define MOST_STEPS 256

/* Beside the products, for one unit of one gate, and for one step of a band. */
#define CYCLES_PER_GATE 2
#define CYCLES_PER_CELL 200

/* The weights of some of the gates, as one matrix for each direction. */
typedef struct gate_weights {
    np_weights matrices;
    nk_block block; /* without its addresses and rows */
} gate_weights;

typedef struct recurrence {
    np_cell_half halves[2][2];
    nk_block_kernel product;

    /* The second is for a GRU's candidate, if that has to wait for the reset gate. */
    gate_weights weights[2];
    int products;

    np_place operands[NP_RECURRENT_STATE + 2], result;
    const np_origin *origin;
    int64_t steps, batch, units;
    int64_t size, line; /* the bytes of one element, and of `units` */

    /* A row of the scratch has four registers and then the sums. These count elements. */
    int64_t register_pitch, pitch;
    int directions, gates, states, extras;
    bool reversed; /* the first direction */
    int64_t bands, band_rows, stretch;
} recurrence;

typedef struct stretches {
    const recurrence *all;
    int64_t first, count;
} stretches;

/* Some neighbouring sequences, with their rows of the scratch. */
typedef struct band {
    const recurrence *all;
    const np_task *task;
    int side;
    int64_t first;
    nk_cell cell;
    nk_block products[2];
} band;

static char *result_at(const band *b, int64_t position, int64_t row)
{
    const recurrence *r = b->all;
    int64_t line = (position * r->batch + b->first + row) * r->directions + b->side;
    return (char *)np_address(b->task, r->result) + line * r->line;
}

static const char *operand_at(const band *b, int operand, int64_t line)
{
    return (const char *)np_address(b->task, b->all->operands[operand]) + line * b->all->line;
}

static char *state_at(const band *b, int state, int64_t row)
{
    return (char *)(state ? b->cell.memory : b->cell.hidden) + row * b->all->pitch * b->all->size;
}

static band open_band(const recurrence *r, const np_task *task, int side, int64_t first,
                      int64_t count, char *scratch, const nk_pair *rows)
{
    const int64_t bytes = r->register_pitch * r->size;
    band b = {r, task, side, first};
    b.cell = (nk_cell){.rows = count,
                       .units = r->units,
                       .input_pitch = r->units * r->directions * r->gates,
                       .extra = operand_at(&b, NP_RECURRENT_EXTRA, side * r->extras),
                       .hidden = scratch,
                       .memory = scratch + bytes,
                       .held = scratch + 2 * bytes,
                       .pending = scratch + 3 * bytes,
                       .sums = scratch + 4 * bytes,
                       .pitch = r->pitch};
    for (int i = 0; i < r->products; i++) {
        const np_weights *matrices = &r->weights[i].matrices;
        nk_block *block = &b.products[i];
        *block = r->weights[i].block;
        block->weights =
            np_weights_address(matrices, task) + np_stack_offset(&matrices->stack, side) * r->size;
        block->source = i ? b.cell.memory : b.cell.hidden;
        block->result = i ? b.cell.pending : b.cell.sums;
        block->rows = rows;
        block->row_count = count;
    }
    /* The first product fetches the input's share, which would otherwise hold up the gates. */
    nk_block *product = &b.products[0];
    int64_t fetches = np_ceil_div(count, NK_TILE_ROWS) *
                      np_ceil_div(product->columns, product->weight_step) * r->units;
    product->ahead_step =
        count > 1 ? np_ceil_div(count * b.cell.input_pitch * r->size, fetches) : 0;
    return b;
}

static void advance(band *b, int64_t time)
{
    const recurrence *r = b->all;
    b->cell.input = operand_at(b, NP_RECURRENT_INPUT,
                               ((time * r->batch + b->first) * r->directions + b->side) * r->gates);
    b->products[0].ahead = (uintptr_t)b->cell.input;
    for (int half = 0; half < 2; half++) {
        if (half < r->products) {
            r->product(&b->products[half]);
        }
        np_cell_run(&r->halves[b->side][half], &b->cell);
    }
    for (int64_t row = 0; row < b->cell.rows; row++) {
        memcpy(result_at(b, time, row), state_at(b, 0, row), (size_t)r->line);
    }
}

/* A sequence that has ended keeps its state and gives zeros. The others go on in runs of rows. */
static void advance_some(const band *b, const int64_t *lengths, int64_t time)
{
    for (int64_t row = 0, end = 0; row < b->cell.rows; row = end + 1) {
        for (end = row; end < b->cell.rows && time < lengths[end];) {
            end++;
        }
        if (end > row) {
            band run = open_band(b->all, b->task, b->side, b->first + row, end - row,
                                 state_at(b, 0, row), b->products[0].rows);
            advance(&run, time);
        }
        if (end < b->cell.rows) {
            memset(result_at(b, time, end), 0, (size_t)b->all->line);
        }
    }
}

static int64_t shortest_length(const band *b, const int64_t *lengths)
{
    int64_t shortest = b->all->steps;
    for (int64_t row = 0; row < b->cell.rows; row++) {
        if (lengths[row] < 0 || lengths[row] > b->all->steps) {
            np_fault_report(b->task->fault, b->all->origin, lengths[row], b->all->steps + 1);
        }
        shortest = np_least(shortest, lengths[row]);
    }
    return shortest;
}

static void load_states(const band *b, bool are_initial)
{
    const recurrence *r = b->all;
    if (r->units < r->register_pitch) { /* stale bits in the spare lanes might be slow denormals */
        memset(b->task->scratch, 0, (size_t)(b->cell.rows * r->pitch * r->size));
    }
    for (int i = 0; i < r->states; i++) {
        for (int64_t row = 0; row < b->cell.rows; row++) {
            const char *from = are_initial ? operand_at(b, NP_RECURRENT_STATE + i,
                                                        b->side * r->batch + b->first + row)
                                           : result_at(b, r->steps + i, row);
            memcpy(state_at(b, i, row), from, (size_t)r->line);
        }
    }
}

static void store_states(const band *b)
{
    for (int i = 0; i < b->all->states; i++) {
        for (int64_t row = 0; row < b->cell.rows; row++) {
            memcpy(result_at(b, b->all->steps + i, row), state_at(b, i, row), (size_t)b->all->line);
        }
    }
}

static void run(const void *state, const np_task *task)
{
    const stretches *part = state;
    const recurrence *r = part->all;
    int64_t lane = task->index / part->count, first_row = lane % r->bands * r->band_rows;
    int64_t first = (part->first + task->index % part->count) * r->stretch;
    nk_pair rows[BAND_ROWS];
    for (int64_t row = 0; row < r->band_rows; row++) {
        rows[row] = (nk_pair){row * r->pitch, row * r->pitch};
    }
    band b = open_band(r, task, (int)(lane / r->bands), first_row,
                       np_least(r->band_rows, r->batch - first_row), task->scratch, rows);
    const int64_t *lengths =
        (const int64_t *)np_address(task, r->operands[NP_RECURRENT_LENGTHS]) + first_row;
    int64_t shortest = shortest_length(&b, lengths);
    load_states(&b, first == 0);
    for (int64_t i = first; i < np_least(first + r->stretch, r->steps); i++) {
        int64_t time = r->reversed || b.side == 1 ? r->steps - 1 - i : i;
        if (time < shortest) {
            advance(&b, time);
        } else {
            advance_some(&b, lengths, time);
        }
    }
    store_states(&b);
}

/* The panels are padded with zeros, so a product can store whole vectors. */
static void add_product(np_sink *sink, recurrence *r, np_access operand, int first_gate, int gates)
{
    static const nk_pair one_tap = {0, 0};
    np_weight_layout layout = {.stack = {1, {{r->directions, r->gates * r->units * r->units}}},
                               .taps = {1, 0},
                               .depth = {r->units, 1},
                               .columns = {gates * r->units, r->units}};
    operand.offset += first_gate * r->units * r->units;
    np_weights matrices = np_weights_prepare(sink, &operand, &layout, false);
    r->weights[r->products++] = (gate_weights){
        matrices,
        {.taps = &one_tap,
         .tap_count = 1,
         .columns = np_round_up(gates * r->units, sink->context->kernels->contraction->lanes),
         .depth = r->units,
         .source_step = 1,
         .weight_step = matrices.weight_step,
         .panel_step = matrices.panel_step}};
}

static recurrence *describe(np_sink *sink, const np_stage *stage)
{
    const np_recurrent_details *details = stage->details;
    const np_access *result = &stage->result;
    recurrence *r = NP_NEW(sink->keep, recurrence, 1);
    *r = (recurrence){.product = np_block_code_for(sink, NK_BLOCK_PRODUCT, result->type).kernel,
                      .origin = stage->origin,
                      .steps = result->shape[0] - np_cell_states(details),
                      .batch = result->shape[1],
                      .units = result->shape[3],
                      .size = (int64_t)neap_type_size(result->type),
                      .directions = np_cell_directions(details),
                      .gates = np_cell_gates(details),
                      .states = np_cell_states(details),
                      .extras = details->peepholes ? 3 : details->linear_before_reset != 0,
                      .reversed = details->direction == NP_REVERSE};
    r->line = r->units * r->size;
    r->register_pitch = np_round_up(r->units, NP_ALIGNMENT / sizeof(float));
    r->pitch = (4 + r->gates) * r->register_pitch;
    int64_t shares = np_least(sink->threads / r->directions, r->batch / FEWEST_SHARED_ROWS);
    r->band_rows = np_least(BAND_ROWS, np_ceil_div(r->batch, np_most(shares, 1)));
    r->bands = np_ceil_div(r->batch, r->band_rows);
    for (int side = 0; side < r->directions; side++) {
        np_cell_compile(sink, details, side, result->type, r->halves[side]);
    }
    int late = details->cell == NP_CELL_GRU && !details->linear_before_reset;
    add_product(sink, r, stage->operands[NP_RECURRENT_WEIGHTS], 0, r->gates - late);
    if (late) {
        add_product(sink, r, stage->operands[NP_RECURRENT_WEIGHTS], r->gates - 1, 1);
    }
    return r;
}

static void declare_uses(np_sink *sink, const np_stage *stage, recurrence *r)
{
    for (int i = 0; i < r->products; i++) {
        np_weights_use(sink, &r->weights[i].matrices);
    }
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
        (double)(r->band_rows * r->gates * r->units) * gate_cycles + CYCLES_PER_CELL;
    r->stretch = np_items_per_task(cell_cycles);
    int64_t count = np_most(1, np_ceil_div(r->steps, r->stretch)), lanes = r->bands * r->directions;
    int64_t per_step = lanes > 1 && sink->threads > 1 && count <= MOST_STEPS ? 1 : count;

    for (int64_t first = 0; first < count; first += per_step) {
        declare_uses(sink, stage, r);
        stretches part = {r, first, per_step};
        np_sink_add(sink, &(np_step){
                              .run = run,
                              .state = np_region_copy(sink->keep, &part, sizeof part),
                              .task_count = per_step * lanes,
                              .ordered = per_step > 1,
                              .scratch_bytes = (size_t)(r->band_rows * r->pitch * r->size),
                              .cycles = cell_cycles * (double)lanes *
                                        (double)np_least(r->steps, per_step * r->stretch),
                              .kernel = r->states == 2 ? "lstm" : "gru",
                              .generic = np_block_generic(NK_BLOCK_PRODUCT, type),
                          });
    }
}

const np_cpu_primitive np_cpu_recurrent = {compile, NULL};
