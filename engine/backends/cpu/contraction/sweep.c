/* The planning of a sweep: how large its tasks are, and in which order they come. None of this
 * changes a bit of the result. */
#include "backends/cpu/contraction/sweep_state.h"

/* A panel that has been brought into the cache should serve this many rows. */
#define FEWEST_ROWS 24
#define WANTED_ROWS 48
#define MOST_ROWS 480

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

static void size_tasks(np_sweep_state *state, int64_t rows, int64_t columns, double tap_cycles)
{
    double element_cycles = (double)state->most_taps * tap_cycles + CYCLES_PER_ELEMENT;
    int64_t elements = np_items_per_task(element_cycles);

    /* Fewer rows than a tile cost about as much as a whole one, in waiting for the weights. */
    int64_t wanted = np_most(NK_TILE_ROWS, np_least(rows, WANTED_ROWS));
    int64_t unit = state->panel_columns * (rows == 1 ? 4 : 1);
    state->columns_per_task = np_most(1, elements / wanted / unit) * unit;
    state->column_blocks = np_ceil_div(state->sweep.columns, state->columns_per_task);

    columns = np_least(columns, state->columns_per_task);
    state->rows_per_task = np_most(FEWEST_ROWS, np_least(elements / columns, MOST_ROWS));
    rows = np_most(NK_TILE_ROWS, np_least(rows, state->rows_per_task));
    state->groups_per_task =
        np_items_per_task((double)rows * (double)columns * element_cycles + CYCLES_PER_BLOCK);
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

static void declare_operands(np_sink *sink, np_sweep_state *state, bool few_rows)
{
    np_sweep *sweep = &state->sweep;
    state->has_weights = sweep->weights != NULL;
    state->has_bias = sweep->bias != NULL;
    if (sweep->weights) {
        state->weights = np_weights_prepare(sink, sweep->weights, &sweep->layout, few_rows);
        np_weights_use(sink, &state->weights);
    }
    if (sweep->bias) {
        state->bias = np_sink_read(sink, sweep->bias);
    }
    state->source = np_sink_read(sink, sweep->source);
    state->result = np_sink_write(sink, sweep->result);
    sweep->source = sweep->result = sweep->weights = sweep->bias = NULL;
}

void np_sweep_add(np_sink *sink, const np_sweep *sweep)
{
    const nk_contraction *kernels = sink->context->kernels->contraction;
    neap_type type = sweep->source->type;
    np_sweep_state *state = NP_NEW(sink->keep, np_sweep_state, 1);
    state->sweep = *sweep;
    state->kernel = kernels->kernels[sweep->kind][nk_storage_lane((nk_storage)type)];
    state->source_size = (int64_t)neap_type_size(type);
    state->result_size = (int64_t)neap_type_size(sweep->result->type);
    state->panel_columns = kernels->panel_columns;
    state->group_count = np_stack_count(&sweep->result_groups);

    int64_t cached = (int64_t)sink->context->cpu.cache_bytes[0] * 3 / 4;
    state->depth_per_pass = np_most(128, cached / (state->panel_columns * state->source_size));

    census all = count_regions(sink, state);
    int64_t columns = np_round_up(sweep->columns, kernels->lanes);
    double tap_cycles = (double)sweep->depth.count * np_block_cycles(sweep->kind, type);
    size_tasks(state, all.widest_region, columns, tap_cycles);
    int64_t pieces = number_pieces(sink, state);

    /* The larger factor goes through the cache only once. */
    state->keeps_columns = (double)state->most_taps * (double)columns > (double)all.rows;

    declare_operands(sink, state, all.rows <= NK_TILE_ROWS);
    int64_t most_rows = np_least(all.widest_region, 2 * state->rows_per_task);
    double column_cycles = all.taps * tap_cycles + (double)all.rows * CYCLES_PER_ELEMENT;
    np_sink_add(sink, &(np_step){
                          .run = np_sweep_run,
                          .state = state,
                          .task_count = np_ceil_div(state->group_count, state->groups_per_task) *
                                        state->column_blocks * pieces,
                          .scratch_bytes = (size_t)(state->most_taps + most_rows) * sizeof(nk_pair),
                          .cycles = (double)state->group_count * (double)columns * column_cycles,
                          .kernel = sweep->name,
                          .generic = np_block_generic(sweep->kind, type),
                      });
}
