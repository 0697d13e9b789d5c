/* The planning of an integer product. None of it changes the result. */
#include "backends/cpu/integer/product_state.h"

/* A panel that has been brought into the cache should serve this many rows. */
#define WANTED_ROWS 48

/* A vector holds the excess of this many rows, or of twice as many. */
#define EXCESS_UNIT 16

/* Fewer make poor rows for an epilogue. */
#define WANTED_COLUMNS 64

/* Estimates, beside the arithmetic. */
#define CYCLES_PER_ELEMENT 0.25
#define CYCLES_PER_BLOCK 200

static const nk_integer *best_kernels(const neap_context *context)
{
    const nk_integer *dot_products = nk_dot_product_kernels_for(context->isa);
    return dot_products && context->cpu.has_dot_products[context->isa] ? dot_products
                                                                       : context->kernels->integer;
}

static bool has_steps(const np_stack *stack)
{
    for (int i = 0; i < stack->rank; i++) {
        if (stack->axes[i].step != 0) {
            return true;
        }
    }
    return false;
}

static bool is_always(const np_access *zeros, int32_t number)
{
    if (zeros->buffer->kind != NP_BUFFER_CONSTANT) {
        return false;
    }
    const int32_t *numbers = zeros->buffer->data;
    for (int64_t i = 0; i < zeros->buffer->bytes / (int64_t)sizeof *numbers; i++) {
        if (numbers[i] != number) {
            return false;
        }
    }
    return true;
}

static void size_bands(np_integer_state *s, int64_t cached_bytes)
{
    bool adds_excess = s->panels.method == NP_TAMED_PRODUCT;
    int64_t rows = s->product.row_count, fit = cached_bytes / (4 * s->panels.quads);
    int64_t most =
        adds_excess ? NK_EXCESS_ROWS : np_most(NK_INTEGER_ROWS, np_least(fit, WANTED_ROWS));
    int64_t even = np_ceil_div(rows, np_ceil_div(rows, most));
    s->band_rows = np_least(rows, np_round_up(even, adds_excess ? EXCESS_UNIT : NK_INTEGER_ROWS));
    s->bands_per_group = np_ceil_div(rows, s->band_rows);
}

/* Returns the cycles of all blocks. */
static double size_blocks(np_integer_state *s)
{
    static const double slowness[] = {
        [NP_PLAIN_PRODUCT] = 1, [NP_SPLIT_PRODUCT] = 1.4, [NP_TAMED_PRODUCT] = 1.1};
    double element_cycles =
        4 * (double)s->panels.quads * s->kernels->cycles * slowness[s->panels.method];
    double column_cycles = (double)(s->band_rows + 1) * (element_cycles + CYCLES_PER_ELEMENT);
    int64_t wanted = np_most(WANTED_COLUMNS, NP_TILE_BYTES / 4 / s->band_rows);
    int64_t most = np_least(wanted, np_items_per_task(column_cycles / 4));
    int64_t columns = s->product.layout.columns.count;
    int64_t even = np_ceil_div(columns, np_ceil_div(columns, most));
    s->block_columns = np_round_up(even, s->kernels->panel_columns);
    s->blocks_per_band = np_ceil_div(columns, s->block_columns);
    s->block_count =
        np_stack_count(&s->product.result_groups) * s->bands_per_group * s->blocks_per_band;

    double block_cycles = (double)s->block_columns * column_cycles + CYCLES_PER_BLOCK;
    s->blocks_per_task = np_items_per_task(block_cycles);
    return (double)s->block_count * block_cycles;
}

static void lay_out_scratch(np_integer_state *s, np_step *step)
{
    int64_t rows = s->band_rows, sum = sizeof(int32_t);
    s->scratch.band = np_step_reserve(step, sizeof(np_integer_band));
    s->scratch.rows = np_step_reserve(step, rows * np_integer_rows_pitch(&s->product.rows));
    s->scratch.row_zeros = np_step_reserve(step, rows * sum);
    s->scratch.row_terms = np_step_reserve(step, rows * sum);
    s->scratch.column_zeros = np_step_reserve(step, s->block_columns * sum);
    s->scratch.tile = np_step_reserve(step, s->is_transient ? rows * s->block_columns * sum : 0);
    if (s->panels.method == NP_SPLIT_PRODUCT) {
        s->scratch.second_form = np_step_reserve(step, rows * nk_split_step(s->panels.quads));
    } else if (s->panels.method == NP_TAMED_PRODUCT) {
        s->scratch.second_form = np_step_reserve(step, nk_excess_table_bytes(s->panels.quads));
        s->scratch.excess = np_step_reserve(step, NK_EXCESS_ROWS * s->block_columns * sum);
    }
}

void np_integer_product_add(np_sink *sink, const np_stage *stage, const np_integer_product *product)
{
    const np_access *operands = stage->operands;
    np_integer_state *s = NP_NEW(sink->keep, np_integer_state, 1);
    s->product = *product;
    s->kernels = best_kernels(sink->context);
    s->panels = np_panels_prepare(sink, s->kernels, &operands[NP_INTEGER_W], &product->layout,
                                  product->row_count);
    s->w_shift = operands[NP_INTEGER_W].type == NEAP_U8 ? INT8_MIN : 0;
    s->has_w_zero = !is_always(&operands[NP_INTEGER_W_ZERO], -s->w_shift);
    s->x_zero_varies = has_steps(&product->rows.zeros);
    s->is_transient = stage->is_transient;
    size_bands(s, (int64_t)sink->context->tuning.block_bytes);

    np_step step = {.run = np_integer_product_run, .state = s, .kernel = product->name};
    step.cycles = size_blocks(s);
    step.task_count = np_ceil_div(s->block_count, s->blocks_per_task);
    s->epilogue = np_epilogue_create(sink, stage, &step);
    lay_out_scratch(s, &step);

    np_weights_use(sink, &s->panels.memory);
    s->x = np_sink_read(sink, &operands[NP_INTEGER_X]);
    s->x_zero = np_sink_read(sink, &operands[NP_INTEGER_X_ZERO]);
    s->w_zero = np_sink_read(sink, &operands[NP_INTEGER_W_ZERO]);
    if (!s->is_transient) {
        s->result = np_sink_write(sink, &stage->result);
    }
    np_sink_add(sink, &step);
}
