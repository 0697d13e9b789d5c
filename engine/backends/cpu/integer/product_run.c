/* The tasks of an integer product. With x and w as the kernels see them, a result is
 *
 *     sum(x * w) - x_zero * sum(w) + (depth * x_zero - sum(x)) * w_zero
 *
 * The kernel itself takes in the second term where all rows have one zero point. Sums wrap. */
#include "backends/cpu/integer/product_state.h"

static void *scratch_at(const np_task *task, size_t offset)
{
    return task->scratch + offset;
}

static uint32_t x_zero_of(const np_integer_state *s, const np_row_request *request, int64_t row)
{
    const np_integer_rows *rows = &s->product.rows;
    int64_t at = s->x_zero_varies ? np_stack_offset(&rows->zeros, request->first + row) : 0;
    return (uint32_t)request->zeros[at] + (rows->is_signed ? 128 : 0);
}

static void find_row_terms(const np_integer_state *s, const np_task *task,
                           const np_row_request *request, nk_byte_rows rows)
{
    int32_t *zeros = scratch_at(task, s->scratch.row_zeros);
    for (int64_t row = 0; s->x_zero_varies && row < rows.count; row++) {
        zeros[row] = (int32_t)-x_zero_of(s, request, row);
    }
    if (s->has_w_zero) {
        int32_t *terms = scratch_at(task, s->scratch.row_terms);
        s->kernels->sum_rows(rows, terms);
        for (int64_t row = 0; row < rows.count; row++) {
            uint32_t all = (uint32_t)s->product.rows.depth * x_zero_of(s, request, row);
            terms[row] = (int32_t)(all - (uint32_t)terms[row]);
        }
    }
}

static np_integer_band load_band(const np_integer_state *s, const np_task *task, int64_t index)
{
    const np_integer_product *p = &s->product;
    int64_t group = index / s->bands_per_group, first = index % s->bands_per_group * s->band_rows;
    int64_t starts[NP_INTEGER_OPERANDS];
    for (int i = 0; i < NP_INTEGER_OPERANDS; i++) {
        starts[i] = np_stack_offset(&p->groups[i], group);
    }
    np_row_request request = {(const uint8_t *)np_address(task, s->x) + starts[NP_INTEGER_X],
                              (const int32_t *)np_address(task, s->x_zero) +
                                  starts[NP_INTEGER_X_ZERO],
                              first, np_least(s->band_rows, p->row_count - first)};
    nk_byte_rows rows =
        np_integer_rows_get(&p->rows, s->kernels, &request, scratch_at(task, s->scratch.rows));
    find_row_terms(s, task, &request, rows);
    if (s->panels.method == NP_SPLIT_PRODUCT) {
        rows = s->kernels->saturation->split(rows, scratch_at(task, s->scratch.second_form));
    } else if (s->panels.method == NP_TAMED_PRODUCT) {
        s->kernels->saturation->tabulate(rows, scratch_at(task, s->scratch.second_form));
    }
    return (np_integer_band){.rows = rows,
                             .zero = s->x_zero_varies ? 0 : (int32_t)x_zero_of(s, &request, 0),
                             .packed_column = starts[NP_INTEGER_W] * s->panels.columns,
                             .w_zero = starts[NP_INTEGER_W_ZERO],
                             .result = np_stack_offset(&p->result_groups, group) +
                                       first * p->result_step};
}

static void take_off_w_zero(const np_integer_state *s, const np_task *task,
                            const nk_integer_block *block, int64_t first_zero)
{
    const int32_t *given = (const int32_t *)np_address(task, s->w_zero) + first_zero;
    int32_t *zeros = scratch_at(task, s->scratch.column_zeros);
    for (int64_t c = 0; c < block->columns; c++) {
        zeros[c] = (int32_t)((uint32_t)given[c * s->product.w_zero_step] + (uint32_t)s->w_shift);
    }
    s->kernels->add_outer_product(block, scratch_at(task, s->scratch.row_terms), zeros);
}

static void multiply(const np_integer_state *s, const np_task *task, const nk_integer_block *block,
                     int64_t packed_column)
{
    const np_panels *panels = &s->panels;
    if (panels->method == NP_PLAIN_PRODUCT) {
        s->kernels->product(block);
    } else if (panels->method == NP_SPLIT_PRODUCT) {
        s->kernels->saturation->split_product(block);
    } else {
        int64_t list =
            packed_column / s->kernels->panel_columns * nk_excess_lists_per_panel(panels->quads);
        nk_excess excess = {(const uint8_t *)panels->memory.constant + panels->lists_at,
                            (const int64_t *)(panels->memory.constant + panels->starts_at) + list,
                            scratch_at(task, s->scratch.second_form),
                            scratch_at(task, s->scratch.excess)};
        s->kernels->saturation->tamed_product(block, &excess);
    }
}

static void run_block(const np_integer_state *s, const np_task *task, const np_integer_band *band,
                      int64_t column)
{
    const np_integer_product *p = &s->product;
    const char *packed = np_weights_address(&s->panels.memory, task);
    int64_t packed_column = band->packed_column + column, offset = band->result + column;
    int64_t columns = np_least(s->block_columns, p->layout.columns.count - column);
    nk_integer_block block = {
        .source = band->rows,
        .zero = band->zero,
        .weights = (const int8_t *)packed + s->panels.data_at + packed_column * 4 * s->panels.quads,
        .column_sums = (const int32_t *)(packed + s->panels.sums_at) + packed_column,
        .result = s->is_transient ? scratch_at(task, s->scratch.tile)
                                  : (int32_t *)np_address(task, s->result) + offset,
        .result_step = s->is_transient ? columns : p->result_step,
        .columns = columns};
    multiply(s, task, &block, packed_column);
    if (s->x_zero_varies) {
        s->kernels->add_outer_product(&block, scratch_at(task, s->scratch.row_zeros),
                                      block.column_sums);
    }
    if (s->has_w_zero) {
        take_off_w_zero(s, task, &block, band->w_zero + column * p->w_zero_step);
    }
    if (s->epilogue) {
        np_epilogue_run(s->epilogue, task,
                        (np_tile){offset, p->result_step, band->rows.count, columns,
                                  (char *)block.result,
                                  block.result_step * (int64_t)sizeof(int32_t)});
    }
}

void np_integer_product_run(const void *state, const np_task *task)
{
    const np_integer_state *s = state;
    np_integer_band *band = scratch_at(task, s->scratch.band);
    int64_t first = task->index * s->blocks_per_task;
    for (int64_t i = first; i < np_least(first + s->blocks_per_task, s->block_count); i++) {
        int64_t within = i % s->blocks_per_band;
        if (within == 0 || (i == first && !task->continues)) {
            *band = load_band(s, task, i / s->blocks_per_band);
        }
        run_block(s, task, band, within * s->block_columns);
    }
}
