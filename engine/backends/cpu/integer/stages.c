/* An integer matrix product and an integer convolution, each as groups of rows. */
#include "backends/cpu/integer/product.h"

/* Joins the axis to the last one where the two are walked evenly. */
static void append_axis(np_stack *stack, int64_t count, int64_t step)
{
    if (count == 1) {
        return;
    }
    if (stack->rank > 0 && stack->axes[stack->rank - 1].step == count * step) {
        count *= stack->axes[--stack->rank].count;
    }
    stack->axes[stack->rank++] = (np_extent){count, step};
}

static bool varies_along(const np_access *access, int axis)
{
    return access->shape[axis] > 1 && access->strides[axis] != 0;
}

/* The later leading axes along which the weights stay the same only make for more rows. */
static int count_group_axes(const np_stage *stage)
{
    int count = stage->result.rank - 2;
    while (count > 0 && !varies_along(&stage->operands[NP_INTEGER_W], count - 1) &&
           !varies_along(&stage->operands[NP_INTEGER_W_ZERO], count - 1)) {
        count--;
    }
    return count;
}

static void describe_groups(np_integer_product *p, const np_stage *stage, int axes)
{
    const np_access *w = &stage->operands[NP_INTEGER_W];
    int64_t matrix_steps[NEAP_MAX_RANK] = {0};
    for (int64_t axis = axes - 1, matrices = 1; axis >= 0; axis--) {
        matrix_steps[axis] = varies_along(w, (int)axis) ? matrices : 0;
        matrices *= matrix_steps[axis] ? w->shape[axis] : 1;
    }
    for (int axis = 0; axis < axes; axis++) {
        int64_t count = stage->result.shape[axis];
        for (int i = 0; i < NP_INTEGER_OPERANDS; i++) {
            const int64_t *steps = i == NP_INTEGER_W ? matrix_steps : stage->operands[i].strides;
            append_axis(&p->groups[i], count, steps[axis]);
        }
        append_axis(&p->layout.stack, matrix_steps[axis] ? count : 1, w->strides[axis]);
        append_axis(&p->result_groups, count, stage->result.strides[axis]);
    }
}

static void compile_matmul(np_sink *sink, const np_stage *stage)
{
    const np_access *x = &stage->operands[NP_INTEGER_X], *w = &stage->operands[NP_INTEGER_W];
    int last = stage->result.rank - 1, group_axes = count_group_axes(stage);
    np_integer_product p = {.name = "matmul_integer",
                            .rows = {x->type == NEAP_I8, x->shape[last]},
                            .layout = {.taps = {1, 0},
                                       .depth = {x->shape[last], w->strides[last - 1]},
                                       .columns = {w->shape[last], w->strides[last]}},
                            .w_zero_step = stage->operands[NP_INTEGER_W_ZERO].strides[last],
                            .result_step = w->shape[last]};
    describe_groups(&p, stage, group_axes);
    for (int axis = group_axes; axis < last; axis++) {
        append_axis(&p.rows.starts, x->shape[axis], x->strides[axis]);
        append_axis(&p.rows.zeros, x->shape[axis],
                    stage->operands[NP_INTEGER_X_ZERO].strides[axis]);
    }
    p.row_count = np_stack_count(&p.rows.starts);
    np_integer_product_add(sink, stage, &p);
}

static bool is_pointwise(const np_window *window)
{
    for (int i = 0; i < window->rank; i++) {
        const np_window_axis *axis = &window->axes[i];
        if (axis->size > 1 || axis->stride > 1 || axis->before.code != 0 || axis->after.code != 0) {
            return false;
        }
    }
    return true;
}

static void describe_pixels(np_integer_product *p, const np_stage *stage, const np_window *window)
{
    const np_access *x = &stage->operands[NP_INTEGER_X];
    int64_t pixels = np_product(stage->result.shape + 1, (int)window->rank);
    p->row_count = x->shape[0] * pixels;
    append_axis(&p->rows.zeros, x->shape[0], stage->operands[NP_INTEGER_X_ZERO].strides[0]);
    append_axis(&p->rows.zeros, pixels, 0);
    if (is_pointwise(window)) {
        append_axis(&p->rows.starts, p->row_count, x->shape[x->rank - 1]);
        return;
    }
    append_axis(&p->rows.starts, x->shape[0], x->strides[0]);
    p->rows.window = *window;
    for (int i = 0; i < window->rank; i++) {
        p->rows.inputs[i] = (np_extent){x->shape[i + 1], x->strides[i + 1]};
        p->rows.outputs[i] = stage->result.shape[i + 1];
    }
}

static void compile_conv(np_sink *sink, const np_stage *stage)
{
    const np_conv_details *details = stage->details;
    const np_access *w = &stage->operands[NP_INTEGER_W];
    int64_t groups = details->groups, columns = w->shape[0] / groups, channels = w->shape[1];
    int64_t taps = np_product(w->shape + 2, w->rank - 2), depth = taps * channels;
    np_integer_product p = {
        .name = "conv_integer",
        .rows = {stage->operands[NP_INTEGER_X].type == NEAP_I8, depth, channels},
        .layout = {.taps = {taps, 1}, .depth = {channels, taps}, .columns = {columns, depth}},
        .w_zero_step = stage->operands[NP_INTEGER_W_ZERO].strides[0],
        .result_step = w->shape[0]};
    describe_pixels(&p, stage, &details->window);
    append_axis(&p.layout.stack, groups, columns * depth);
    append_axis(&p.groups[NP_INTEGER_X], groups, channels);
    append_axis(&p.groups[NP_INTEGER_W], groups, 1);
    append_axis(&p.groups[NP_INTEGER_W_ZERO], groups, columns * p.w_zero_step);
    append_axis(&p.result_groups, groups, columns);
    np_integer_product_add(sink, stage, &p);
}

static bool matmul_takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive;
    int last = access->rank - 1;
    return operand != NP_INTEGER_X || access->shape[last] == 1 || access->strides[last] == 1;
}

static bool conv_takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)primitive;
    (void)access;
    return operand >= NP_INTEGER_X_ZERO;
}

const np_cpu_primitive np_cpu_integer_matmul = {compile_matmul, matmul_takes_strides};
const np_cpu_primitive np_cpu_integer_conv = {compile_conv, conv_takes_strides};
