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

/* Fills in all of a block that does not depend on its group and columns. */
static void describe_piece(const np_sweep_state *state, int64_t piece, nk_pair *scratch,
                           nk_block *block)
{
    const np_sweep *sweep = &state->sweep;
    np_region_nests region;
    int64_t index = region_of(state, piece);
    np_sweep_region(sweep, index, &region);
    block->divisor = sweep->averages_padding ? region.padded_taps : (double)region.taps.total;
    block->depth = sweep->depth.count;
    block->source_step = sweep->depth.step;
    block->weight_step = state->weights.weight_step;
    block->panel_step = state->weights.panel_step;
    if (sweep->kind == NK_BLOCK_PRODUCT) {
        join_taps(&region.taps, block);
    }
    block->taps = scratch;
    block->tap_count = region.taps.total;
    list_pairs(&region.taps, 0, block->tap_count, scratch);
    for (int64_t t = 0; t < block->tap_count; t++) {
        scratch[t].partner *= sweep->depth.count * block->weight_step;
    }

    int64_t rows = np_sweep_piece_rows(state, region.rows.total);
    int64_t first = (piece - state->first_piece[index]) * rows;
    block->rows = scratch + state->most_taps;
    block->row_count = np_least(rows, region.rows.total - first);
    list_pairs(&region.rows, first, block->row_count, scratch + state->most_taps);
}

/* Takes K in passes that each leave the sums in the result, so the bits stay those of one chain. */
static void multiply_in_passes(const np_sweep_state *state, const nk_block *whole)
{
    int64_t depth = np_ceil_div(whole->depth, np_ceil_div(whole->depth, state->depth_per_pass));
    int64_t taps = depth == whole->depth ? state->depth_per_pass / depth : 1;
    nk_block pass = *whole;
    for (int64_t t = 0; t < whole->tap_count; t += taps) {
        pass.taps = whole->taps + t;
        pass.tap_count = np_least(taps, whole->tap_count - t);
        for (int64_t k = 0; k < whole->depth; k += depth) {
            bool last = t + taps >= whole->tap_count && k + depth >= whole->depth;
            pass.source = (const char *)whole->source + k * whole->source_step * state->source_size;
            pass.weights =
                (const char *)whole->weights + k * whole->weight_step * state->source_size;
            pass.bias = last ? whole->bias : NULL;
            pass.depth = np_least(depth, whole->depth - k);
            state->kernel(&pass);
            pass.accumulates = true;
        }
    }
}

static void run_block(const np_sweep_state *state, const np_task *task, int64_t group,
                      int64_t column, nk_block *block)
{
    const np_sweep *sweep = &state->sweep;
    bool product = sweep->kind == NK_BLOCK_PRODUCT;
    int64_t size = state->source_size;
    block->position = np_stack_offset(&sweep->source_groups, group) + (product ? 0 : column);
    block->source = (const char *)np_address(task, state->source) + block->position * size;
    block->result = (char *)np_address(task, state->result) +
                    (np_stack_offset(&sweep->result_groups, group) + column) * state->result_size;
    if (state->has_weights) {
        int64_t offset = np_stack_offset(&state->weights.stack, group) +
                         column / state->panel_columns * block->panel_step;
        block->weights = np_weights_address(&state->weights, task) + offset * size;
    }
    if (state->has_bias) {
        block->bias = (const char *)np_address(task, state->bias) +
                      (group * sweep->bias_group_step + column) * size;
    }
    if (product && block->row_count > NK_TILE_ROWS &&
        block->tap_count * block->depth > state->depth_per_pass) {
        multiply_in_passes(state, block);
    } else {
        state->kernel(block);
    }
}

void np_sweep_run(const void *state, const np_task *task)
{
    const np_sweep_state *s = state;
    int64_t pieces = s->first_piece[s->region_count];
    int64_t within = task->index % (pieces * s->column_blocks);
    int64_t group = task->index / (pieces * s->column_blocks) * s->groups_per_task;
    int64_t piece = s->keeps_columns ? within % pieces : within / s->column_blocks;
    int64_t column_block = s->keeps_columns ? within / pieces : within % s->column_blocks;
    int64_t column = column_block * s->columns_per_task;

    nk_block block = {.columns = np_least(s->columns_per_task, s->sweep.columns - column)};
    describe_piece(s, piece, (nk_pair *)task->scratch, &block);
    for (int64_t end = np_least(group + s->groups_per_task, s->group_count); group < end; group++) {
        run_block(s, task, group, column, &block);
    }
}
