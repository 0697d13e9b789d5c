#include "backends/gpu/window.h"

#include <math.h>

void np_gpu_write_array(np_kernel *k, const char *name, const int64_t *numbers, int count)
{
    const char *items = np_kernel_argument(k, numbers[0]);
    for (int i = 1; i < count; i++) {
        items = NP_KERNEL_TEXT(k, "%s, %s", items, np_kernel_argument(k, numbers[i]));
    }
    np_kernel_line(k, "index %s[] = {%s};", name, items);
}

/* An offset on the padding may lie far outside the buffer. */
static bool reaches_far(const np_stage *stage, const np_window *window)
{
    const np_access *x = &stage->operands[0];
    double reach = 0;
    for (int i = 0; i < window->rank; i++) {
        const np_window_axis *axis = &window->axes[i];
        double span = (double)(x->shape[i + 1] + stage->result.shape[i + 1] + axis->stride) +
                      fabs((double)axis->before.code) + fabs((double)axis->after.code) +
                      (double)np_window_extent(axis);
        reach += span * (fabs((double)x->strides[i + 1]) + 1);
    }
    return reach >= NP_WINDOW_LIMIT;
}

static void write_axes(np_kernel *k, const np_stage *stage, const np_window *window)
{
    static const char *const names[] = {"sizes",  "strides", "counts", "moves",
                                        "starts", "taps",    "jumps"};
    const np_access *x = &stage->operands[0];
    const int rank = (int)window->rank;
    for (size_t which = 0; which < NP_COUNT(names); which++) {
        int64_t numbers[NP_MAX_WINDOW_RANK] = {0};
        for (int i = 0; i < rank; i++) {
            const np_window_axis *axis = &window->axes[i];
            numbers[i] =
                (const int64_t[]){x->shape[i + 1], x->strides[i + 1],  stage->result.shape[i + 1],
                                  axis->stride,    -axis->before.code, axis->size,
                                  axis->dilation}[which];
        }
        np_gpu_write_array(k, names[which], numbers, rank);
    }
    NP_KERNEL_NUMBERS(k, "image_stride channel_stride", x->strides[0], x->strides[rank + 1]);
    np_kernel_line(k, "enum { RANK = %d };\nindex tap[RANK];", rank);
    k->is_wide = k->is_wide || reaches_far(stage, window);
}

np_gpu_window np_gpu_write_window(np_kernel *k, const np_stage *stage, const np_window *window)
{
    write_axes(k, stage, window);
    np_gpu_window text = {"x_kept[0] = x_start;\n"
                          "UNROLL for (int i = RANK - 1; i >= 0; i--) {\n"
                          "x_kept[2 + i] = starts[i] + line % counts[i] * moves[i];\n"
                          "x_kept[0] += x_kept[2 + i] * strides[i];\n"
                          "line /= counts[i];\n}\n"
                          "x_kept[0] += line * image_stride;",
                          "1", "0", ""};
    for (int i = 0; i < window->rank; i++) {
        const char *inside = NP_KERNEL_TEXT(
            k, "(uindex)(x_kept[%d] + tap[%d] * jumps[%d]) < (uindex)sizes[%d]", 2 + i, i, i, i);
        text.exists = NP_KERNEL_TEXT(k, "%s & (%s)", text.exists, inside);
        text.offset =
            NP_KERNEL_TEXT(k, "%s + tap[%d] * (jumps[%d] * strides[%d])", text.offset, i, i, i);
        text.loops =
            NP_KERNEL_TEXT(k, "%sfor (tap[%d] = 0; tap[%d] < taps[%d]; tap[%d]++) if (%s)\n",
                           text.loops, i, i, i, i, inside);
    }
    return text;
}
