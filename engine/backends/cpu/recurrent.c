#include "backends/cpu/contraction/recurrence.h"

/* With this many weights in one direction, one step of time is worth cutting into tasks. */
#define LARGE_CELL 600000

/* Whole panels on any instruction set, and enough sums for a single row. */
#define PART_COLUMNS 128

/* With fewer rows than this, a product takes as long, since it waits on the weights. */
#define FEWEST_BUSY_ROWS 3

/* Beside the products, for one unit of one gate, and for one step of a band. */
#define CYCLES_PER_GATE 2
#define CYCLES_PER_CELL 200

typedef struct planning {
    np_sink *sink;
    const np_stage *stage;
    np_recurrence *r;
    np_buffer *working;
    int64_t lanes; /* the bands of all directions */
} planning;

/* For one band, and one step of time. */
static double column_cycles(const planning *p)
{
    return (double)(np_most(p->r->band_rows, FEWEST_BUSY_ROWS) * p->r->units) *
           np_block_cycles(NK_BLOCK_PRODUCT, p->stage->result.type);
}

static double gate_cycles(const np_recurrence *r)
{
    return (double)(r->band_rows * r->gates * r->units) * CYCLES_PER_GATE + CYCLES_PER_CELL;
}

/* The panels are padded with zeros, so a product can store whole vectors. */
static void add_product(const planning *p, int first_gate, int gates)
{
    static const nk_pair one_tap = {0, 0};
    np_recurrence *r = p->r;
    np_weight_layout layout = {.stack = {1, {{r->directions, r->gates * r->units * r->units}}},
                               .taps = {1, 0},
                               .depth = {r->units, 1},
                               .columns = {gates * r->units, r->units}};
    np_access operand = p->stage->operands[NP_RECURRENT_WEIGHTS];
    operand.offset += first_gate * r->units * r->units;
    np_gate_weights *weights = &r->weights[r->products++];
    const nk_contraction *kernels = p->sink->context->kernels->contraction;
    weights->matrices = np_weights_prepare(p->sink, kernels, &operand, &layout, false);
    weights->block = (nk_block){.taps = &one_tap,
                                .tap_count = 1,
                                .columns = np_round_up(gates * r->units, kernels->lanes),
                                .depth = r->units,
                                .source_step = 1,
                                .weight_step = weights->matrices.weight_step,
                                .panel_step = weights->matrices.panel_step};
    weights->part_columns = np_round_up(np_items_per_task(2 * column_cycles(p)), PART_COLUMNS);
    weights->parts = np_ceil_div(weights->block.columns, weights->part_columns);
}

static np_recurrence *describe(np_sink *sink, const np_stage *stage)
{
    const np_recurrent_details *details = stage->details;
    const np_access *result = &stage->result;
    np_recurrence *r = NP_NEW(sink->keep, np_recurrence, 1);
    *r = (np_recurrence){.product = np_block_code_for(sink->context->kernels->contraction,
                                                      NK_BLOCK_PRODUCT, result->type)
                                        .kernel,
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
    r->pitch = (NP_CELL_REGISTERS + r->gates) * r->register_pitch;
    for (int64_t row = 0; row < NP_BAND_ROWS; row++) {
        r->rows[row] = (nk_pair){row * r->pitch, row * r->pitch};
    }
    for (int side = 0; side < r->directions; side++) {
        np_cell_compile(sink, details, side, result->type, r->halves[side]);
    }
    return r;
}

static void add_step(const planning *p, np_step step, np_recurrence_piece piece)
{
    np_recurrence *r = p->r;
    for (int i = 0; i < r->products; i++) {
        np_weights_use(p->sink, &r->weights[i].matrices);
    }
    for (int i = 0; i < p->stage->operand_count; i++) {
        if (i != NP_RECURRENT_WEIGHTS) {
            r->operands[i] = np_sink_read(p->sink, &p->stage->operands[i]);
        }
    }
    r->result = np_sink_write(p->sink, &p->stage->result);
    if (p->working) {
        r->working = np_sink_use(p->sink, p->working, true, 0);
    }
    step.state = np_region_copy(p->sink->keep, &piece, sizeof piece);
    step.kernel = r->states == 2 ? "lstm" : "gru";
    step.generic = np_block_generic(NK_BLOCK_PRODUCT, p->stage->result.type);
    np_sink_add(p->sink, &step);
}

/* Threads that share the bands meet after each stretch. */
static void add_stretches(const planning *p)
{
    np_recurrence *r = p->r;
    double cycles = column_cycles(p) * (double)(r->gates * r->units) + gate_cycles(r);
    r->stretch = np_items_per_task(cycles / 2);
    int64_t count = np_most(1, np_ceil_div(r->steps, r->stretch));
    int64_t per_step = p->lanes > 1 && p->sink->threads > 1 ? 1 : count;
    np_step step = {.run = np_recurrence_run_stretch,
                    .task_count = per_step * p->lanes,
                    .ordered = per_step > 1,
                    .scratch_bytes = (size_t)(r->band_rows * r->pitch * r->size),
                    .cycles =
                        cycles * (double)(p->lanes * np_least(r->steps, per_step * r->stretch))};
    for (int64_t first = 0; first < count; first += per_step) {
        add_step(p, step, (np_recurrence_piece){r, first, per_step});
    }
}

static void add_each_time(planning *p)
{
    const np_recurrence *r = p->r;
    p->working = np_sink_temporary(p->sink, r->directions * r->batch * r->pitch * r->size);
    np_step gates = {np_recurrence_begin, .task_count = p->lanes,
                     .cycles = gate_cycles(r) * (double)p->lanes};
    add_step(p, gates, (np_recurrence_piece){r});
    gates.run = np_recurrence_apply_gates;
    for (int64_t turn = 0; turn < r->steps; turn++) {
        for (int i = 0; i < r->products; i++) {
            const np_gate_weights *weights = &r->weights[i];
            np_recurrence_piece piece = {r, turn, 1, i};
            np_step product = {np_recurrence_multiply, .task_count = weights->parts * p->lanes,
                               .cycles =
                                   column_cycles(p) * (double)(weights->block.columns * p->lanes)};
            add_step(p, product, piece);
            add_step(p, gates, piece);
        }
    }
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_recurrent_details *details = stage->details;
    np_recurrence *r = describe(sink, stage);
    bool is_large = r->gates * r->units * r->units >= LARGE_CELL;
    int64_t shares =
        is_large ? 1 : np_least(sink->threads / r->directions, r->batch / FEWEST_BUSY_ROWS);
    r->band_rows = np_least(NP_BAND_ROWS, np_ceil_div(r->batch, np_most(shares, 1)));
    r->bands = np_ceil_div(r->batch, r->band_rows);

    planning p = {sink, stage, r, .lanes = r->bands * r->directions};
    int late = details->cell == NP_CELL_GRU && !details->linear_before_reset;
    add_product(&p, 0, r->gates - late);
    if (late) {
        add_product(&p, r->gates - 1, 1);
    }
    if (is_large) {
        add_each_time(&p);
    } else {
        add_stretches(&p);
    }
}

const np_cpu_primitive np_cpu_recurrent = {compile, NULL};
