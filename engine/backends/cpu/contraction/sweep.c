/* The planning of a sweep: how large its tasks are, and in which order they come. None of this
 * changes a bit of the result. */
#include "backends/cpu/contraction/sweep_state.h"

/* Weights that have been brought into the first cache should serve this many rows, and those that
 * come from memory this many. */
#define TASK_ROWS 24
#define BAND_ROWS 128
#define MOST_ROWS 480

/* Fewer columns make poor rows for an epilogue, and use only half of a pair of cache lines. */
#define FEWEST_COLUMNS 32

/* So few go with the block before them. */
#define SPARE_COLUMNS 8

/* Threads finish together only with several tasks each. */
#define TASKS_PER_THREAD 6
#define SHORTEST_TASK (NP_TASK_CYCLES / 4.0)

/* Estimates, beside the arithmetic. */
#define CYCLES_PER_ELEMENT 0.25
#define CYCLES_PER_BLOCK 100

typedef struct census {
    int64_t rows, widest_region;
    double taps; /* of all rows together */
} census;

const char *np_block_generic(nk_block_kind kind, neap_type type)
{
    if (kind == NK_BLOCK_ARGMAX) {
        return "the indices of a maximum have no SIMD kernel";
    }
    if (type == NEAP_F32) {
        return NULL;
    }
    if (kind == NK_BLOCK_AVERAGE || kind == NK_BLOCK_MAX) {
        return "f64 and wide integers have no SIMD pooling";
    }
    return type == NEAP_F64 ? "f64 has no SIMD product" : "integers have no SIMD product";
}

double np_block_cycles(nk_block_kind kind, neap_type type)
{
    double cycles = kind == NK_BLOCK_PRODUCT ? 1.0 / 16 : 1.0 / 8;
    return np_block_generic(kind, type) ? cycles * 12 : cycles;
}

const nk_contraction *np_contraction_for(const np_sink *sink, int64_t columns)
{
    const nk_contraction *widest = sink->context->kernels->contraction;
    return widest->narrower && columns <= widest->narrower->lanes ? widest->narrower : widest;
}

np_block_code np_block_code_for(const nk_contraction *family, nk_block_kind kind, neap_type type)
{
    int64_t size = (int64_t)neap_type_size(type);
    nk_lane lane = nk_storage_lane((nk_storage)type);
    return (np_block_code){family,
                           kind,
                           family->kernels[kind][lane],
                           size,
                           np_block_cycles(kind, type),
                           np_block_generic(kind, type),
                           kind == NK_BLOCK_PRODUCT && type == NEAP_F32};
}

static census count_regions(np_sink *sink, np_sweep_state *state)
{
    state->region_count = 1;
    for (int i = 0; i < state->sweep.rank; i++) {
        state->region_count *= state->sweep.axes[i].span_count;
        np_check_regions(sink, state->region_count);
    }
    census all = {0};
    for (int64_t i = 0; i < state->region_count; i++) {
        np_region_nests region;
        np_sweep_region(&state->sweep, i, &region);
        all.rows += region.rows.total;
        all.widest_region = np_most(all.widest_region, region.rows.total);
        all.taps += (double)region.rows.total * (double)region.taps.total;
        state->most_taps = np_most(state->most_taps, region.taps.total);
    }
    return all;
}

/* How many times a usual task is cut again. */
static double task_parts(const np_sink *sink, double cycles)
{
    double wanted = cycles / (TASKS_PER_THREAD * sink->threads);
    if (sink->threads == 1 || wanted > NP_TASK_CYCLES) {
        return 1;
    }
    return NP_TASK_CYCLES / (wanted > SHORTEST_TASK ? wanted : SHORTEST_TASK);
}

static void size_tasks(np_sweep_state *state, int64_t rows, int64_t columns, double tap_cycles,
                       double parts)
{
    double element_cycles = (double)state->most_taps * tap_cycles + CYCLES_PER_ELEMENT;
    int64_t elements = np_items_per_task(parts * element_cycles);

    /* Fewer rows than a tile cost about as much as a whole one, in waiting for the weights. */
    int64_t wanted = np_least(rows, state->weights_stay ? TASK_ROWS : BAND_ROWS / 2);
    int64_t unit = np_most(FEWEST_COLUMNS, state->panel_columns * (rows == 1 ? 4 : 1));
    if (state->sweep.code.wanted_columns) {
        unit = np_round_up(np_most(1, np_least(state->sweep.code.wanted_columns, elements / rows)),
                           unit);
    }
    int64_t units = np_ceil_div(columns, unit);
    int64_t blocks =
        np_ceil_div(units, np_most(1, elements / np_most(NK_TILE_ROWS, wanted) / unit));
    state->columns_per_task = np_ceil_div(units, blocks) * unit;
    state->column_blocks =
        np_ceil_div(np_most(1, state->sweep.columns - SPARE_COLUMNS), state->columns_per_task);

    columns = np_least(columns, state->columns_per_task);
    state->rows_per_task = np_most(NK_TILE_ROWS, np_least(elements / columns, MOST_ROWS));
    int64_t tiles = NP_TILE_BYTES / state->result_size / columns / NK_TILE_ROWS;
    state->rows_per_tile = np_most(1, tiles) * NK_TILE_ROWS;
    rows = np_most(NK_TILE_ROWS, np_least(rows, state->rows_per_task));
    state->groups_per_task = np_items_per_task(
        parts * ((double)rows * (double)columns * element_cycles + CYCLES_PER_BLOCK));
}

static int64_t size_bands(const np_sweep_state *state, int64_t rows, int64_t cached_bytes)
{
    const np_sweep *sweep = &state->sweep;
    int64_t row_bytes = np_most(1, sweep->depth.count) * sweep->code.size;
    int64_t bands = np_most(1, rows / np_most(BAND_ROWS, cached_bytes / row_bytes));
    return state->weights_stay ? 1 : np_ceil_div(state->first_piece[state->region_count], bands);
}

static int64_t number_pieces(np_sink *sink, np_sweep_state *state)
{
    int64_t *first = NP_NEW(sink->keep, int64_t, state->region_count + 1);
    for (int64_t i = 0; i < state->region_count; i++) {
        np_region_nests region;
        np_sweep_region(&state->sweep, i, &region);
        int64_t rows = region.rows.total;
        first[i + 1] = first[i] + np_ceil_div(rows, np_sweep_piece_rows(state, rows));
    }
    state->first_piece = first;
    return first[state->region_count];
}

static void declare_operands(np_sink *sink, np_sweep_state *state)
{
    np_sweep *sweep = &state->sweep;
    np_weights_use(sink, &sweep->weights);
    state->has_bias = sweep->bias != NULL;
    if (sweep->bias) {
        state->bias = np_sink_read(sink, sweep->bias);
    }
    state->source = np_sink_read(sink, sweep->source);
    state->is_transient = sweep->stage->is_transient;
    if (!state->is_transient) {
        state->result = np_sink_write(sink, &sweep->stage->result);
    }
    sweep->source = sweep->bias = NULL;
    sweep->stage = NULL;
}

static void lay_out_scratch(np_sweep_state *state, int64_t widest_region, np_step *step)
{
    int64_t rows = np_least(widest_region, 2 * state->rows_per_task + NK_TILE_ROWS);
    int64_t tile_rows = state->is_transient ? np_least(rows, 2 * state->rows_per_tile) : 0;
    int64_t columns = np_least(state->sweep.columns, state->columns_per_task + SPARE_COLUMNS);
    state->flattens = state->sweep.code.likes_flat_taps && state->sweep.depth.count < NP_SHORT_TAP;
    int64_t taps = state->most_taps * (state->flattens ? np_most(1, state->sweep.depth.count) : 1);
    state->taps_at = np_step_reserve(step, taps * (int64_t)sizeof(nk_pair));
    state->rows_at = np_step_reserve(step, (rows + tile_rows) * (int64_t)sizeof(nk_pair));
    state->tile_at = np_step_reserve(step, tile_rows * columns * state->result_size);
}

void np_sweep_add(np_sink *sink, const np_sweep *sweep)
{
    const nk_contraction *kernels = sweep->code.family;
    np_sweep_state *state = NP_NEW(sink->keep, np_sweep_state, 1);
    state->sweep = *sweep;
    state->result_size = (int64_t)neap_type_size(sweep->stage->result.type);
    state->panel_columns = kernels->panel_columns;
    state->group_count = np_stack_count(&sweep->result_groups);

    const neap_tuning *tuning = &sink->context->tuning;
    int64_t cached = (int64_t)tuning->block_bytes;
    int64_t line_bytes = state->panel_columns * sweep->code.size;
    state->depth_per_pass = np_most(1, (int64_t)tuning->depth_bytes / line_bytes);

    census all = count_regions(sink, state);
    int64_t columns = np_round_up(sweep->columns, kernels->lanes);
    double depth = (double)sweep->depth.count, tap_cycles = depth * sweep->code.cycles;
    double weights = (double)state->most_taps * depth * (double)columns;
    state->weights_stay = weights * (double)sweep->code.size <= (double)cached;
    /* Few rows wait for their weights. */
    double column_cycles = all.taps * tap_cycles * (all.rows < 4 ? 4.0 / (double)all.rows : 1) +
                           (double)all.rows * CYCLES_PER_ELEMENT;
    double cycles = (double)state->group_count * (double)columns * column_cycles;
    size_tasks(state, all.widest_region, columns, tap_cycles, task_parts(sink, cycles));
    int64_t pieces = number_pieces(sink, state);
    state->fetches_result = !sweep->stage->is_transient &&
                            np_access_count(&sweep->stage->result) * state->result_size > cached;
    state->pieces_per_band = size_bands(state, all.rows, cached);

    np_step step = {.run = np_sweep_run,
                    .state = state,
                    .task_count = np_ceil_div(state->group_count, state->groups_per_task) *
                                  state->column_blocks * pieces,
                    .cycles = cycles,
                    .kernel = sweep->name,
                    .generic = sweep->code.generic};
    state->epilogue = np_epilogue_create(sink, sweep->stage, &step);
    declare_operands(sink, state);
    lay_out_scratch(state, all.widest_region, &step);
    np_sink_add(sink, &step);
}
