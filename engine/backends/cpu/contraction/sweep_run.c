/* The tasks of a sweep. */
#include "backends/cpu/contraction/sweep_state.h"

static void start_nest(np_pair_nest *nest)
{
    nest->depth = 1;
    nest->total = nest->counts[0] = 1;
    nest->first = nest->steps[0] = (nk_pair){0, 0};
}

/* The loops are held from the innermost out, without those that run once. */
static void add_outer_loop(np_pair_nest *nest, int64_t count, nk_pair first, nk_pair step)
{
    if (count > 1) {
        int loop = nest->total == 1 ? 0 : nest->depth++;
        nest->counts[loop] = count;
        nest->steps[loop] = step;
    }
    nest->total *= count;
    nest->first.source += first.source;
    nest->first.partner += first.partner;
}

void np_sweep_region(const np_sweep *sweep, int64_t index, np_region_nests *region)
{
    start_nest(&region->rows);
    start_nest(&region->taps);
    region->padded_taps = 1;
    for (int i = sweep->rank - 1; i >= 0; i--) {
        const np_span_axis *axis = &sweep->axes[i];
        const np_span *span = &axis->spans[index % axis->span_count];
        index /= axis->span_count;
        nk_pair step = {span->taps ? axis->output_step.source : 0, axis->output_step.partner};
        add_outer_loop(&region->rows, span->outputs, span->first, step);
        add_outer_loop(&region->taps, span->taps, (nk_pair){0, span->first_tap}, axis->tap_step);
        region->padded_taps *= (double)span->padded_taps;
    }
}

int64_t np_sweep_piece_rows(const np_sweep_state *state, int64_t rows)
{
    int64_t pieces = np_most(1, (rows + state->rows_per_task / 2) / state->rows_per_task);
    return np_round_up(np_ceil_div(rows, pieces), NK_TILE_ROWS);
}

static void list_pairs(const np_pair_nest *nest, int64_t first, int64_t count, nk_pair *pairs)
{
    for (int64_t done = 0; done < count;) {
        nk_pair at = nest->first, step = nest->steps[0];
        int64_t rest = first + done;
        int64_t line = np_least(count - done, nest->counts[0] - rest % nest->counts[0]);
        for (int i = 0; i < nest->depth && rest > 0; i++) {
            int64_t position = rest % nest->counts[i];
            rest /= nest->counts[i];
            at.source += position * nest->steps[i].source;
            at.partner += position * nest->steps[i].partner;
        }
        for (int64_t i = 0; i < line; i++) {
            pairs[done++] = at;
            at.source += step.source;
            at.partner += step.partner;
        }
    }
}

static int64_t region_of(const np_sweep_state *state, int64_t piece)
{
    int64_t low = 0, high = state->region_count;
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(state->first_piece[middle] <= piece ? &low : &high) = middle;
    }
    return low;
}

/* Taps that follow each other in both factors are one tap of greater depth. */
static void join_taps(np_pair_nest *taps, nk_block *block)
{
    if (taps->total > 0 && taps->steps[0].partner == 1 &&
        taps->steps[0].source == block->depth * block->source_step) {
        block->depth *= taps->counts[0];
        taps->total /= taps->counts[0];
        taps->counts[0] = 1;
    }
}

/* One loop over every k of every tap costs less than many short ones. */
static void flatten_taps(nk_block *block, nk_pair *taps)
{
    for (int64_t t = block->tap_count - 1; t >= 0; t--) {
        nk_pair tap = taps[t];
        for (int64_t k = 0; k < block->depth; k++) {
            taps[t * block->depth + k] = (nk_pair){tap.source + k * block->source_step,
                                                   tap.partner + k * block->weight_step};
        }
    }
    block->tap_count *= block->depth;
    block->depth = 1;
}

/* Fills in all of a block that does not depend on its group and columns. */
static void describe_piece(const np_sweep_state *state, int64_t piece, char *scratch,
                           nk_block *block)
{
    const np_sweep *sweep = &state->sweep;
    np_region_nests region;
    int64_t index = region_of(state, piece);
    np_sweep_region(sweep, index, &region);
    block->divisor = sweep->averages_padding ? region.padded_taps : (double)region.taps.total;
    block->depth = sweep->depth.count;
    block->source_step = sweep->depth.step;
    block->weight_step = sweep->weights.weight_step;
    block->panel_step = sweep->weights.panel_step;
    if (sweep->code.kind == NK_BLOCK_PRODUCT) {
        join_taps(&region.taps, block);
    }
    nk_pair *taps = (nk_pair *)(scratch + state->taps_at);
    block->taps = taps;
    block->tap_count = region.taps.total;
    list_pairs(&region.taps, 0, block->tap_count, taps);
    for (int64_t t = 0; t < block->tap_count; t++) {
        taps[t].partner *= sweep->depth.count * block->weight_step;
    }

    if (state->flattens && block->tap_count > 1 && block->depth > 1 &&
        block->depth < NP_SHORT_TAP) {
        flatten_taps(block, taps);
    }

    int64_t count = np_sweep_piece_rows(state, region.rows.total);
    int64_t first = (piece - state->first_piece[index]) * count;
    nk_pair *rows = (nk_pair *)(scratch + state->rows_at);
    block->rows = rows;
    block->row_count = np_least(count, region.rows.total - first);
    list_pairs(&region.rows, first, block->row_count, rows);
}

/* How often a block fetches ahead. */
static int64_t fetches_of(const np_sweep_state *state, const nk_block *block)
{
    return np_ceil_div(block->row_count, NK_TILE_ROWS) *
           np_ceil_div(block->columns, state->panel_columns) * block->tap_count * block->depth;
}

/* Takes K in passes that each leave the sums in the result, so the bits stay those of one chain. */
static void multiply_in_passes(const np_sweep_state *state, const nk_block *whole)
{
    const np_block_code *code = &state->sweep.code;
    int64_t depth = np_ceil_div(whole->depth, np_ceil_div(whole->depth, state->depth_per_pass));
    int64_t taps = depth == whole->depth ? state->depth_per_pass / depth : 1;
    nk_block pass = *whole;
    for (int64_t t = 0; t < whole->tap_count; t += taps) {
        pass.taps = whole->taps + t;
        pass.tap_count = np_least(taps, whole->tap_count - t);
        for (int64_t k = 0; k < whole->depth; k += depth) {
            bool last = t + taps >= whole->tap_count && k + depth >= whole->depth;
            pass.source = (const char *)whole->source + k * whole->source_step * code->size;
            pass.weights = (const char *)whole->weights + k * whole->weight_step * code->size;
            pass.bias = last ? whole->bias : NULL;
            pass.depth = np_least(depth, whole->depth - k);
            code->kernel(&pass);
            pass.accumulates = true;
            pass.ahead += (uintptr_t)(pass.ahead_step * fetches_of(state, &pass));
        }
    }
}

static void compute(const np_sweep_state *state, const nk_block *block)
{
    if (state->sweep.code.kind == NK_BLOCK_PRODUCT && block->row_count > NK_TILE_ROWS &&
        block->tap_count * block->depth > state->depth_per_pass) {
        multiply_in_passes(state, block);
    } else {
        state->sweep.code.kernel(block);
    }
}

/* `rows` are the block's rows in the result, which they start `offset` elements into. */
static void finish_tile(const np_sweep_state *state, const np_task *task, const nk_block *block,
                        const nk_pair *rows, int64_t offset)
{
    for (int64_t first = 0, end = 1; first < block->row_count; first = end++) {
        int64_t step = end < block->row_count ? rows[end].partner - rows[first].partner : 0;
        while (end < block->row_count && rows[end].partner - rows[end - 1].partner == step) {
            end++;
        }
        char *address = (char *)block->result + block->rows[first].partner * state->result_size;
        int64_t pitch = (state->is_transient ? block->columns : step) * state->result_size;
        np_epilogue_run(state->epilogue, task,
                        (np_tile){offset + rows[first].partner, step, end - first, block->columns,
                                  address, pitch});
    }
}

static void compute_in_tiles(const np_sweep_state *state, const np_task *task,
                             const nk_block *whole, int64_t offset)
{
    nk_block tile = *whole;
    nk_pair *packed = (nk_pair *)(task->scratch + state->rows_at) + whole->row_count;
    for (int64_t done = 0; done < whole->row_count; done += tile.row_count) {
        const nk_pair *rows = whole->rows + done;
        int64_t left = whole->row_count - done;
        tile.row_count = left < state->rows_per_tile + NK_TILE_ROWS ? left : state->rows_per_tile;
        tile.rows = state->is_transient ? packed : rows;
        for (int64_t i = 0; state->is_transient && i < tile.row_count; i++) {
            packed[i] = (nk_pair){rows[i].source, i * tile.columns};
        }
        compute(state, &tile);
        finish_tile(state, task, &tile, rows, offset);
        tile.ahead += tile.ahead_step ? (uintptr_t)(tile.ahead_step * fetches_of(state, &tile)) : 0;
    }
}

/* Where a task lies in its group. */
typedef struct task_place {
    int64_t piece, column;
    int64_t share, shares; /* of the band's pieces */
    bool fetches;
} task_place;

/* The pieces of a band share out the fetching of its next block of weights. */
static void aim_ahead(const np_sweep_state *state, const task_place *at, nk_block *block)
{
    int64_t fetches = np_most(1, fetches_of(state, block));
    int64_t bytes = np_ceil_div(block->columns, state->panel_columns) * block->panel_step *
                    state->sweep.code.size;
    block->ahead = (uintptr_t)block->weights + (uintptr_t)(bytes + bytes / at->shares * at->share);
    block->ahead_step = np_least(NP_ALIGNMENT, np_ceil_div(bytes / at->shares, fetches));
}

/* Short sums would wait for the lines that they are stored in. */
static void aim_at_result(const np_sweep_state *state, nk_block *block)
{
    int64_t row_bytes = (block->rows[1].partner - block->rows[0].partner) * state->result_size;
    int64_t lead =
        state->epilogue ? np_least(state->rows_per_tile, block->row_count) : block->row_count;
    if (row_bytes == block->columns * state->result_size) {
        block->ahead = (uintptr_t)block->result +
                       (uintptr_t)(block->rows[0].partner * state->result_size + lead * row_bytes);
        block->ahead_step =
            np_ceil_div(block->row_count * row_bytes, np_most(1, fetches_of(state, block)));
    }
}

static void run_block(const np_sweep_state *state, const np_task *task, int64_t group,
                      const task_place *at, nk_block *block)
{
    const np_sweep *sweep = &state->sweep;
    bool product = sweep->code.kind == NK_BLOCK_PRODUCT;
    block->position = np_stack_offset(&sweep->source_groups, group) + (product ? 0 : at->column);
    block->source =
        (const char *)np_address(task, state->source) + block->position * sweep->code.size;
    int64_t offset = np_stack_offset(&sweep->result_groups, group) + at->column;
    block->result = state->is_transient
                        ? task->scratch + state->tile_at
                        : (char *)np_address(task, state->result) + offset * state->result_size;
    if (sweep->weights.constant || sweep->weights.buffer) {
        int64_t first = np_stack_offset(&sweep->weights.stack, group) +
                        at->column / state->panel_columns * block->panel_step;
        block->weights = np_weights_address(&sweep->weights, task) + first * sweep->code.size;
    }
    if (state->has_bias) {
        block->bias = (const char *)np_address(task, state->bias) +
                      (group * sweep->bias_group_step + at->column) * state->result_size;
    }
    if (product && at->fetches && block->row_count > 1 &&
        block->weight_step <= state->panel_columns && block->weight_step > 1) {
        aim_ahead(state, at, block);
    } else if (product && state->fetches_result && block->row_count > 1) {
        aim_at_result(state, block);
    }
    if (state->epilogue) {
        compute_in_tiles(state, task, block, offset);
    } else {
        compute(state, block);
    }
}

static task_place place_of(const np_sweep_state *s, int64_t pieces, int64_t index)
{
    int64_t first = index / (s->pieces_per_band * s->column_blocks) * s->pieces_per_band;
    int64_t shares = np_least(s->pieces_per_band, pieces - first);
    int64_t within = index - first * s->column_blocks;
    int64_t column_block = within / shares;
    return (task_place){first + within % shares, column_block * s->columns_per_task,
                        within % shares, shares,
                        column_block + 1 < s->column_blocks && (first == 0 || !s->weights_stay)};
}

void np_sweep_run(const void *state, const np_task *task)
{
    const np_sweep_state *s = state;
    int64_t pieces = s->first_piece[s->region_count];
    int64_t group = task->index / (pieces * s->column_blocks) * s->groups_per_task;
    task_place at = place_of(s, pieces, task->index % (pieces * s->column_blocks));
    bool is_last = at.column == (s->column_blocks - 1) * s->columns_per_task;
    nk_block block = {.columns = is_last ? s->sweep.columns - at.column : s->columns_per_task};
    describe_piece(s, at.piece, task->scratch, &block);
    for (int64_t end = np_least(group + s->groups_per_task, s->group_count); group < end; group++) {
        run_block(s, task, group, &at, &block);
    }
}
