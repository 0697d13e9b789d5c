#include "ir/matmul.h"
#include "backends/cpu/contraction/sweep.h"

static void push_axis(np_stack *stack, int64_t count, int64_t step)
{
    stack->axes[stack->rank++] = (np_extent){count, step};
}

/* A leading axis along which the weights stay the same only makes for more rows. Returns how many
 * it makes of each. */
static int64_t sort_leading_axes(np_sink *sink, np_sweep *sweep, const np_access *y,
                                 np_stack *matrices)
{
    const np_access *x = sweep->source, *result = &sweep->stage->result;
    int64_t rows = 1;
    for (int i = 0; i < result->rank - 2; i++) {
        int64_t count = result->shape[i];
        if (count == 1 || y->strides[i] == 0) {
            nk_pair step = {x->strides[i], result->strides[i]};
            sweep->axes[sweep->rank++] = np_plain_axis(sink, count, step);
            rows *= count;
        } else {
            push_axis(&sweep->source_groups, count, x->strides[i]);
            push_axis(matrices, count, y->strides[i]);
            push_axis(&sweep->result_groups, count, result->strides[i]);
        }
    }
    return rows;
}

/* Up to this many rows, turning the weights for each is cheaper than packing them. */
#define MOST_TURNED_ROWS 2

static bool can_turn(const np_access *weights, int depth_axis)
{
    return weights->type == NEAP_F32 && weights->buffer->kind != NP_BUFFER_CONSTANT &&
           weights->strides[depth_axis] == 1 && weights->shape[depth_axis] >= 8;
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *x = &stage->operands[0], *y = &stage->operands[1], *result = &stage->result;
    np_sweep sweep = {.name = "matmul",
                      .code = np_block_code_for(sink, NK_BLOCK_PRODUCT, result->type),
                      .stage = stage,
                      .bias = stage->operand_count > 2 ? &stage->operands[2] : NULL};
    int rows = result->rank - 2, columns = result->rank - 1;
    int64_t depth = x->shape[columns];

    /* A matrix times one column fills the vectors only as a row times the transpose. */
    if (result->shape[columns] == 1 && !sweep.bias &&
        (x->buffer->kind == NP_BUFFER_CONSTANT || can_turn(x, columns))) {
        x = &stage->operands[1];
        y = &stage->operands[0];
        rows = result->rank - 1;
        columns = result->rank - 2;
    }
    sweep.source = x;
    sweep.columns = result->shape[columns];
    sweep.depth = (np_extent){depth, x->strides[columns]};
    np_weight_layout layout = {.taps = {1, 0},
                               .depth = {depth, y->strides[rows]},
                               .columns = {sweep.columns, y->strides[columns]}};
    int64_t all_rows = sort_leading_axes(sink, &sweep, y, &layout.stack) * result->shape[rows];
    nk_pair row_step = {x->strides[rows], result->strides[rows]};
    sweep.axes[sweep.rank++] = np_plain_axis(sink, result->shape[rows], row_step);
    if (all_rows <= MOST_TURNED_ROWS && can_turn(y, rows)) {
        sweep.code.kernel = sink->context->kernels->contraction->turned_product;
        sweep.weights = np_weights_in_place(sink, y, &layout);
    } else {
        sweep.weights = np_weights_prepare(sink, y, &layout, all_rows <= NK_TILE_ROWS);
    }
    np_sweep_add(sink, &sweep);
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive;
    (void)access;
    return operand < 2;
}

const np_cpu_primitive np_cpu_matmul = {compile, takes_strides};
