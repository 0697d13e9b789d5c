/* The planning of an integer product. None of it changes the result. */
#include "backends/cpu/integer/product_state.h"

/* Widening a panel costs as much as two rows do, so it should serve many. */
#define WANTED_ROWS 48
#define WANTED_WIDE_ROWS 144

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
    int64_t rows = s->product.row_count;
    int64_t row_bytes = s->panels.quads * (s->widens ? 8 : 4);
    int64_t most = np_least(cached_bytes / row_bytes, s->widens ? WANTED_WIDE_ROWS : WANTED_ROWS);
    int64_t even = np_ceil_div(rows, np_ceil_div(rows, np_most(most, NK_INTEGER_ROWS)));
    s->band_rows = np_least(rows, np_round_up(even, NK_INTEGER_ROWS));
    s->bands_per_group = np_ceil_div(rows, s->band_rows);
}

/* Returns the cycles of all blocks. */
static double size_blocks(np_integer_state *s)
{
    double element_cycles =
        4 * (double)s->panels.quads * s->kernels->cycles * (s->widens ? 1.3 : 1);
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
    if (s->widens) {
        s->scratch.pass = np_step_reserve(step, NK_INTEGER_PASS_BYTES);
        s->scratch.wide_rows = np_step_reserve(step, 8 * rows * s->panels.quads + NK_WIDEN_SLACK);
    }
}

void np_integer_product_add(np_sink *sink, const np_stage *stage, const np_integer_product *product)
{
    const np_access *operands = stage->operands;
    np_integer_state *s = NP_NEW(sink->keep, np_integer_state, 1);
    s->product = *product;
    s->kernels = best_kernels(sink->context);
    s->panels = np_panels_prepare(sink, s->kernels, &operands[NP_INTEGER_W], &product->layout);
    s->widens = s->kernels->widen && !s->panels.is_tame;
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
