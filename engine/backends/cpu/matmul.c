#include "ir/matmul.h"
#include "backends/cpu/contraction/sweep.h"

static void push_axis(np_stack *stack, int64_t count, int64_t step)
{
    stack->axes[stack->rank++] = (np_extent){count, step};
}

/* A leading axis along which the weights stay the same only makes for more rows. */
static void sort_leading_axes(np_sink *sink, np_sweep *sweep)
{
    const np_access *x = sweep->source, *y = sweep->weights, *result = sweep->result;
    for (int i = 0; i < result->rank - 2; i++) {
        int64_t count = result->shape[i];
        if (count == 1 || y->strides[i] == 0) {
            nk_pair step = {x->strides[i], result->strides[i]};
            sweep->axes[sweep->rank++] = np_plain_axis(sink, count, step);
        } else {
            push_axis(&sweep->source_groups, count, x->strides[i]);
            push_axis(&sweep->layout.stack, count, y->strides[i]);
            push_axis(&sweep->result_groups, count, result->strides[i]);
        }
    }
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *x = &stage->operands[0], *y = &stage->operands[1], *result = &stage->result;
    np_sweep sweep = {.name = "matmul",
                      .kind = NK_BLOCK_PRODUCT,
                      .result = result,
                      .bias = stage->operand_count > 2 ? &stage->operands[2] : NULL};
    int rows = result->rank - 2, columns = result->rank - 1;
    int64_t depth = x->shape[columns];

    /* A constant matrix times one column fills the vectors only as a row times the transpose. */
    if (result->shape[columns] == 1 && !sweep.bias && x->buffer->kind == NP_BUFFER_CONSTANT) {
        x = &stage->operands[1];
        y = &stage->operands[0];
        rows = result->rank - 1;
        columns = result->rank - 2;
    }
    sweep.source = x;
    sweep.weights = y;
    sort_leading_axes(sink, &sweep);
    nk_pair row_step = {x->strides[rows], result->strides[rows]};
    sweep.axes[sweep.rank++] = np_plain_axis(sink, result->shape[rows], row_step);
    sweep.columns = result->shape[columns];
    sweep.depth = (np_extent){depth, x->strides[columns]};
    sweep.layout.taps = (np_extent){1, 0};
    sweep.layout.depth = (np_extent){depth, y->strides[rows]};
    sweep.layout.columns = (np_extent){sweep.columns, y->strides[columns]};
    np_sweep_add(sink, &sweep);
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive;
    (void)access;
    return operand < 2;
}

const np_cpu_primitive np_cpu_matmul = {compile, takes_strides};
