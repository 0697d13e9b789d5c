/* Convolutions, of bytes too, as products: a row is a window, and the depth walks its taps and
 * within each the channels.
 *
 * In a transposed one, the outputs that lie a stride apart form a phase. The same taps reach all of
 * those, from neighbouring inputs, so each phase is a plain convolution with a smaller window. */
#include "ir/conv.h"
#include "backends/gpu/primitives.h"
#include "backends/gpu/product.h"
#include "ir/integer.h"

#include <stdlib.h>
#include <string.h>

static const char of_depth[] = "const index channel = d % channels;\n"
                               "tap[0] = d / channels;\n"
                               "UNROLL for (int i = RANK - 1; i > 0; i--) {\n"
                               "tap[i] = tap[0] % taps[i];\n"
                               "tap[0] /= taps[i];\n}";

/* Turns the window's arrays into those of this group's phase. Its taps lie `spacing` apart. */
static const char of_phase[] =
    "index phase[RANK], outputs[RANK], spread[RANK];\n"
    "line = group / groups;\n"
    "UNROLL for (int i = RANK - 1; i >= 0; i--) {\n"
    "index common = moves[i];\n"
    "for (index b = jumps[i], rest; b != 0; common = b, b = rest) rest = common % b;\n"
    "const index spacing = moves[i] / common, reaching = LEAST(taps[i], spacing);\n"
    "const index phases = LEAST(moves[i], counts[i]);\n"
    "phase[i] = line % phases;\n"
    "line /= phases;\n"
    "index t = 0, at = phase[i] - starts[i];\n"
    "for (; t < reaching && at % moves[i] != 0; t++) at -= jumps[i];\n"
    "taps[i] = t < reaching ? (taps[i] - t + spacing - 1) / spacing : 0;\n"
    "w_start += t * tap_strides[i];\n"
    "tap_strides[i] *= reaching;\n"
    "starts[i] = at / moves[i];\n"
    "jumps[i] = -jumps[i] / common;\n"
    "outputs[i] = counts[i];\n"
    "spread[i] = moves[i];\n"
    "counts[i] = (counts[i] + moves[i] - 1) / moves[i];\n"
    "moves[i] = 1;\n}\n";

static const char of_phase_result[] = "index pitch = groups * columns;\n"
                                      "int within = 1;\n"
                                      "first = first_column;\n"
                                      "UNROLL for (int i = RANK - 1; i >= 0; i--) {\n"
                                      "const index at = phase[i] + line % counts[i] * spread[i];\n"
                                      "within &= at < outputs[i];\n"
                                      "first += LEAST(at, outputs[i] - 1) * pitch;\n"
                                      "pitch *= outputs[i];\n"
                                      "line /= counts[i];\n}\n"
                                      "first = within ? first + line * pitch : -1;";

/* The depth of a phase is only an estimate, for choosing the form. */
static void measure(np_gpu_product *p, const np_conv_details *details)
{
    for (int i = 0; i < details->window.rank; i++) {
        const np_window_axis *axis = &details->window.axes[i];
        const int64_t spread = details->transposed ? axis->stride : 1;
        const int64_t outputs = p->stage->result.shape[i + 1];
        p->groups *= np_least(spread, outputs);
        p->rows *= np_ceil_div(outputs, spread);
        p->depth *= np_ceil_div(axis->size, spread);
    }
    np_kernel_reaches(p->k, np_access_count(&p->stage->operands[1]));
}

static void describe_weights(np_gpu_product *p, const np_conv_details *details, int64_t channels)
{
    np_kernel *k = p->k;
    const np_access *w = &p->stage->operands[1];
    const int turned = details->transposed != 0;
    np_gpu_write_array(k, "tap_strides", w->strides + 2, w->rank - 2);
    NP_KERNEL_NUMBERS(k, "group_stride column_stride w_stride",
                      (turned ? channels : p->columns) * w->strides[0], w->strides[turned],
                      w->strides[1 - turned]);
    np_gpu_factor *f = &p->factors[1];
    *f = (np_gpu_factor){
        "w_kept[0] = w_start + line * column_stride;", .offset = "channel * w_stride",
        .is_along_depth = llabs(w->strides[1 - turned]) < llabs(w->strides[turned])};
    for (int i = 0; i < w->rank - 2; i++) {
        f->offset = NP_KERNEL_TEXT(k, "%s + tap[%d] * tap_strides[%d]", f->offset, i, i);
    }
}

static void add_zero_points(np_gpu_product *p)
{
    static const char *const places[] = {"line", "(first_column + line)"};
    for (int side = 0; side < 2; side++) {
        np_gpu_factor *f = &p->factors[side];
        f->of_line = NP_KERNEL_TEXT(
            p->k, "%s\n%c_kept[1] = %c_zero[%s * %s];", f->of_line, "xw"[side], "xw"[side],
            places[side], np_kernel_argument(p->k, p->stage->operands[2 + side].strides[0]));
    }
}

static bool is_pointwise(const np_conv_details *details)
{
    bool is = details->groups == 1;
    for (int i = 0; i < details->window.rank; i++) {
        const np_window_axis *axis = &details->window.axes[i];
        is = is && axis->size == 1 && axis->stride == 1 && !axis->before.code && !axis->after.code;
    }
    return is;
}

/* The last spatial axis gives the rows, and the others stack. Only the strides have to follow. */
static void compile_as_matmul(np_sink *sink, np_stage stage, bool transposed)
{
    const np_access *given = stage.operands;
    const int last = stage.result.rank - 1;
    stage.operands = np_region_copy(sink->work, given, (size_t)stage.operand_count * sizeof *given);
    for (int i = 1; i < (np_gpu_multiplies_bytes(&stage) ? 4 : 2); i++) {
        int64_t *strides = memset(stage.operands[i].strides, 0, sizeof given->strides);
        strides[i == NP_INTEGER_X_ZERO ? 0 : last] = given[i].strides[transposed];
    }
    stage.operands[1].strides[last - 1] = given[1].strides[!transposed];
    np_gpu_matmul.compile(sink, &stage);
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_conv_details *details = stage->details;
    if (is_pointwise(details)) {
        compile_as_matmul(sink, *stage, details->transposed != 0);
        return;
    }
    const np_access *x = &stage->operands[0];
    const int last = x->rank - 1;
    const int64_t channels = x->shape[last] / details->groups;
    np_kernel k = np_gpu_product_begin(sink, stage);
    const np_gpu_window window = np_gpu_write_window(&k, stage, &details->window);
    NP_KERNEL_NUMBERS(&k, "groups channels", details->groups, channels);
    np_gpu_product p = {
        .k = &k,
        .stage = stage,
        .name = details->transposed ? "conv_transpose" : "conv",
        .groups = details->groups,
        .rows = x->shape[0],
        .columns = stage->result.shape[last] / details->groups,
        .depth = channels,
        .interleaved = details->groups,
        .of_group =
            NP_KERNEL_TEXT(&k,
                           "const index first_column = group %% groups * columns;\n"
                           "const index x_start = group %% groups * channels * channel_stride;\n"
                           "index w_start = group %% groups * group_stride, depth = channels;\n"
                           "%sUNROLL for (int i = 0; i < RANK; i++) depth *= taps[i];",
                           details->transposed ? of_phase : ""),
        .of_depth = of_depth,
        .loops = NP_KERNEL_TEXT(&k, "%sfor (index channel = 0; channel < channels; channel++)",
                                window.loops),
        .of_result = details->transposed ? of_phase_result
                                         : "first = line * groups * columns + first_column;",
        .factors = {{window.of_line, window.exists,
                     NP_KERNEL_TEXT(&k, "%s + channel * channel_stride", window.offset),
                     channels == 1 || llabs(x->strides[last]) <= llabs(x->strides[last - 1])}}};
    measure(&p, details);
    describe_weights(&p, details, channels);
    if (np_gpu_multiplies_bytes(stage)) {
        p.name = "integer_conv";
        add_zero_points(&p);
    }
    np_gpu_product_finish(&p);
}

const np_gpu_primitive np_gpu_conv = {compile, NULL, np_gpu_takes_factors, np_gpu_always};
const np_gpu_primitive np_gpu_integer_conv = {compile, NULL, np_gpu_takes_factors, np_gpu_always};
