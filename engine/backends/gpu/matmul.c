/* Matrix products, of bytes too. Each matrix of the stack is a group. */
#include "backends/gpu/product.h"

#include <stdlib.h>

/* A leading axis along which w stays the same, and x goes on in order, only makes for more rows.
 * The operands are x, w and then their zero points. */
static bool adds_rows(const np_access *operands, int count, int axis, int64_t rows,
                      const int64_t *row_strides)
{
    bool adds = true;
    for (int i = 0; i < count; i++) {
        int64_t stride = operands[i].strides[axis];
        adds = adds && (i % 2 ? stride == 0 : rows == 1 || stride == rows * row_strides[i]);
    }
    return adds;
}

/* Declares the strides from line to line, and the `counts` of the axes that remain as groups. */
static void sort_leading_axes(np_gpu_product *p, int count)
{
    const np_access *operands = p->stage->operands, *result = &p->stage->result;
    const int leading = result->rank - 2;
    int64_t line_strides[4] = {0}, counts[NEAP_MAX_RANK];
    for (int i = 0; i < count; i++) {
        line_strides[i] = operands[i].strides[leading + i % 2];
    }
    for (int axis = leading - 1; axis >= 0; axis--) {
        counts[axis] = result->shape[axis];
        if (p->groups == 1 && adds_rows(operands, count, axis, p->rows, line_strides)) {
            for (int i = 0; i < count && p->rows == 1; i += 2) {
                line_strides[i] = operands[i].strides[axis];
            }
            p->rows *= counts[axis];
            counts[axis] = 1;
        }
        p->groups *= counts[axis];
    }
    np_gpu_write_array(p->k, "line_strides", line_strides, count);
    if (leading > 0) {
        np_gpu_write_array(p->k, "counts", counts, leading);
    }
    for (int side = 0; side < 2; side++) {
        int64_t along_depth = llabs(operands[side].strides[leading + 1 - side]);
        p->factors[side].is_along_depth =
            (side ? p->columns : p->rows) == 1 || along_depth < llabs(line_strides[side]);
    }
}

static const char *text_of_group(np_kernel *k, const np_stage *stage, int count)
{
    const char *text = "const index first_column = 0;\nindex starts[4] = {0};\nline = group;";
    for (int axis = stage->result.rank - 3; axis >= 0; axis--) {
        for (int i = 0; i < count; i++) {
            text = NP_KERNEL_TEXT(k, "%s\nstarts[%d] += line %% counts[%d] * %s;", text, i, axis,
                                  np_kernel_argument(k, stage->operands[i].strides[axis]));
        }
        text = NP_KERNEL_TEXT(k, "%s\nline /= counts[%d];", text, axis);
    }
    return text;
}

static const char *text_of_line(np_kernel *k, int side, bool has_zero)
{
    const char n = "xw"[side];
    const char *text =
        NP_KERNEL_TEXT(k, "%c_kept[0] = starts[%d] + line * line_strides[%d];", n, side, side);
    return has_zero
               ? NP_KERNEL_TEXT(k,
                                "%s\n%c_kept[1] = %c_zero[starts[%d] + line * line_strides[%d]];",
                                text, n, n, side + 2, side + 2)
               : text;
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *x = &stage->operands[0], *w = &stage->operands[1];
    const int last = stage->result.rank - 1;
    const bool has_zeros = np_gpu_multiplies_bytes(stage);
    np_kernel k = np_gpu_product_begin(sink, stage);
    np_gpu_product p = {.k = &k,
                        .stage = stage,
                        .name = has_zeros ? "integer_matmul" : "matmul",
                        .groups = 1,
                        .rows = stage->result.shape[last - 1],
                        .columns = stage->result.shape[last],
                        .depth = x->shape[last],
                        .interleaved = 1,
                        .of_group = text_of_group(&k, stage, has_zeros ? 4 : 2),
                        .of_depth = "",
                        .loops = "for (index d = 0; d < depth; d++)",
                        .of_result = "first = (group * rows + line) * columns;",
                        .factors = {{text_of_line(&k, 0, has_zeros), .offset = "d * x_stride"},
                                    {text_of_line(&k, 1, has_zeros), .offset = "d * w_stride"}}};
    sort_leading_axes(&p, has_zeros ? 4 : 2);
    NP_KERNEL_NUMBERS(&k, "depth x_stride w_stride", p.depth, x->strides[last],
                      w->strides[last - 1]);
    np_gpu_product_finish(&p);
}

const np_gpu_primitive np_gpu_matmul = {compile, NULL, np_gpu_takes_factors, np_gpu_always};
const np_gpu_primitive np_gpu_integer_matmul = {compile, NULL, np_gpu_takes_factors, np_gpu_always};
