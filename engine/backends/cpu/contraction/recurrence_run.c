#include "backends/cpu/contraction/recurrence.h"

#include <string.h>

typedef struct band {
    const np_recurrence *all;
    const np_task *task;
    int side;
    int64_t first;
    const int64_t *lengths;
    int64_t shortest, longest;
    nk_cell cell;
} band;

static char *result_at(const band *b, int64_t position, int64_t row)
{
    const np_recurrence *r = b->all;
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

static void place_rows(const np_recurrence *r, nk_cell *cell, char *working)
{
    const int64_t bytes = r->register_pitch * r->size;
    cell->hidden = working;
    cell->memory = working + bytes;
    cell->held = working + 2 * bytes;
    cell->pending = working + 3 * bytes;
    cell->sums = working + NP_CELL_REGISTERS * bytes;
}

/* Without `scratch`, it works in its own rows of the layer's working memory. */
static band open_band(const np_recurrence *r, const np_task *task, int64_t lane, char *scratch)
{
    band b = {r, task, (int)(lane / r->bands), lane % r->bands * r->band_rows,
              .shortest = r->steps};
    b.cell = (nk_cell){.rows = np_least(r->band_rows, r->batch - b.first),
                       .units = r->units,
                       .input_pitch = r->units * r->directions * r->gates,
                       .extra = operand_at(&b, NP_RECURRENT_EXTRA, b.side * r->extras),
                       .pitch = r->pitch};
    int64_t offset = (b.side * r->batch + b.first) * r->pitch * r->size;
    place_rows(r, &b.cell, scratch ? scratch : (char *)np_address(task, r->working) + offset);
    b.lengths = (const int64_t *)np_address(task, r->operands[NP_RECURRENT_LENGTHS]) + b.first;
    for (int64_t row = 0; row < b.cell.rows; row++) {
        if (b.lengths[row] < 0 || b.lengths[row] > r->steps) {
            np_fault_report(task->fault, r->origin, b.lengths[row], r->steps + 1);
        }
        b.shortest = np_least(b.shortest, b.lengths[row]);
        b.longest = np_most(b.longest, b.lengths[row]);
    }
    return b;
}

/* Returns the time that comes in that turn. */
static int64_t take_turn(band *b, int64_t turn)
{
    const np_recurrence *r = b->all;
    int64_t time = r->reversed || b->side == 1 ? r->steps - 1 - turn : turn;
    b->cell.input = operand_at(b, NP_RECURRENT_INPUT,
                               ((time * r->batch + b->first) * r->directions + b->side) * r->gates);
    return time;
}

static nk_block product_of(const band *b, int which)
{
    const np_recurrence *r = b->all;
    const np_weights *matrices = &r->weights[which].matrices;
    nk_block block = r->weights[which].block;
    block.weights = np_weights_address(matrices, b->task) +
                    np_stack_offset(&matrices->stack, b->side) * r->size;
    block.source = which ? b->cell.memory : b->cell.hidden;
    block.result = which ? b->cell.pending : b->cell.sums;
    block.rows = r->rows;
    block.row_count = b->cell.rows;
    return block;
}

/* A sequence that has ended keeps its state. */
static void run_half(const band *b, int half, int64_t time)
{
    const np_recurrence *r = b->all;
    if (time < b->shortest) {
        np_cell_run(&r->halves[b->side][half], &b->cell);
        return;
    }
    nk_cell one = b->cell;
    one.rows = 1;
    for (int64_t row = 0; row < b->cell.rows; row++) {
        if (time < b->lengths[row]) {
            one.input = (const char *)b->cell.input + row * one.input_pitch * r->size;
            place_rows(r, &one, state_at(b, 0, row));
            np_cell_run(&r->halves[b->side][half], &one);
        }
    }
}

static void store_outputs(const band *b, int64_t time)
{
    for (int64_t row = 0; row < b->cell.rows; row++) {
        if (time < b->lengths[row]) {
            memcpy(result_at(b, time, row), state_at(b, 0, row), (size_t)b->all->line);
        } else {
            memset(result_at(b, time, row), 0, (size_t)b->all->line);
        }
    }
}

static void load_states(const band *b, bool are_initial)
{
    const np_recurrence *r = b->all;
    /* Stale bits might be slow denormals, in spare lanes and in rows that have ended. */
    if (r->units < r->register_pitch || b->shortest < r->steps) {
        memset(b->cell.hidden, 0, (size_t)(b->cell.rows * r->pitch * r->size));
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

/* A product fetches the input's share of several rows, which would otherwise hold up the gates. */
static int64_t bytes_per_fetch(const band *b, const nk_block *product)
{
    int64_t rows = b->cell.rows;
    int64_t tiles =
        np_ceil_div(rows, NK_TILE_ROWS) * np_ceil_div(product->columns, product->weight_step);
    return rows > 1 ? np_ceil_div(rows * b->cell.input_pitch * b->all->size, tiles * product->depth)
                    : 0;
}

void np_recurrence_run_stretch(const void *piece, const np_task *task)
{
    const np_recurrence_piece *p = piece;
    const np_recurrence *r = p->all;
    band b = open_band(r, task, task->index / p->count, task->scratch);
    nk_block products[2];
    for (int i = 0; i < r->products; i++) {
        products[i] = product_of(&b, i);
        products[i].ahead_step = i == 0 ? bytes_per_fetch(&b, products) : 0;
    }
    int64_t first = (p->first + task->index % p->count) * r->stretch;
    load_states(&b, first == 0);
    for (int64_t turn = first; turn < np_least(first + r->stretch, r->steps); turn++) {
        int64_t time = take_turn(&b, turn);
        products[0].ahead = (uintptr_t)b.cell.input;
        for (int half = 0; half < 2 && time < b.longest; half++) {
            if (half < r->products) {
                r->product(&products[half]);
            }
            run_half(&b, half, time);
        }
        store_outputs(&b, time);
    }
    store_states(&b);
}

void np_recurrence_begin(const void *piece, const np_task *task)
{
    band b = open_band(((const np_recurrence_piece *)piece)->all, task, task->index, NULL);
    load_states(&b, true);
    store_states(&b); /* for a layer without steps */
}

/* Neighbouring tasks share their weights, which so stay in one thread's cache. */
void np_recurrence_multiply(const void *piece, const np_task *task)
{
    const np_recurrence_piece *p = piece;
    const np_recurrence *r = p->all;
    const np_gate_weights *weights = &r->weights[p->product];
    int64_t matrix_part = task->index / r->bands;
    band b =
        open_band(r, task, matrix_part / weights->parts * r->bands + task->index % r->bands, NULL);
    if (take_turn(&b, p->first) < b.longest) {
        int64_t column = matrix_part % weights->parts * weights->part_columns;
        nk_block block = product_of(&b, p->product);
        block.weights =
            (const char *)block.weights + column / block.weight_step * block.panel_step * r->size;
        block.result = (char *)block.result + column * r->size;
        block.columns = np_least(weights->part_columns, block.columns - column);
        r->product(&block);
    }
}

void np_recurrence_apply_gates(const void *piece, const np_task *task)
{
    const np_recurrence_piece *p = piece;
    band b = open_band(p->all, task, task->index, NULL);
    int64_t time = take_turn(&b, p->first);
    if (p->product == 0) {
        run_half(&b, 0, time);
    }
    if (p->product == p->all->products - 1) {
        run_half(&b, 1, time);
        store_outputs(&b, time);
        if (p->first == p->all->steps - 1) {
            store_states(&b);
        }
    }
}
