#include "backends/cpu/integer/rows.h"

#include <string.h>

/* Pixels that differ only along the last axis. */
typedef struct pixel_run {
    const np_integer_rows *rows;
    int64_t at[NP_MAX_WINDOW_RANK]; /* of the first */
    int64_t count, pitch;
    uint8_t zero;
} pixel_run;

int64_t np_integer_rows_pitch(const np_integer_rows *rows)
{
    int64_t pitch = 4 * nk_quads_for(rows->depth);
    bool is_even = rows->window.rank == 0 && rows->starts.rank <= 1;
    return is_even && !rows->is_signed && pitch == rows->depth ? 0 : pitch;
}

/* A first layer has a few channels, for which a call would cost more than the copy. */
static inline void copy_bytes(uint8_t *to, const uint8_t *from, int64_t count)
{
    if (count < 4 || count > 16) {
        memcpy(to, from, (size_t)count);
    } else if (count < 8) {
        memcpy(to, from, 4);
        memcpy(to + count - 4, from + count - 4, 4);
    } else {
        memcpy(to, from, 8);
        memcpy(to + count - 8, from + count - 8, 8);
    }
}

static void gather_line(const pixel_run *run, uint8_t *to, const uint8_t *line)
{
    int64_t last = run->rows->window.rank - 1, channels = run->rows->channels, pitch = run->pitch;
    const np_window_axis axis = run->rows->window.axes[last];
    const np_extent input = run->rows->inputs[last];
    bool taps_touch = axis.dilation == 1 && input.step == channels;
    int64_t start = run->at[last] * axis.stride - axis.before.code;
    for (int64_t left = run->count; left > 0; left--, start += axis.stride, to += pitch) {
        if (taps_touch && start >= 0 && start + axis.size <= input.count) {
            copy_bytes(to, line + start * channels, axis.size * channels);
            continue;
        }
        for (int64_t tap = 0, at = start; tap < axis.size; tap++, at += axis.dilation) {
            if (at >= 0 && at < input.count) {
                copy_bytes(to + tap * channels, line + at * input.step, channels);
            } else {
                memset(to + tap * channels, run->zero, (size_t)channels);
            }
        }
    }
}

/* Fills the `bytes` of each row that the taps along this axis and the later ones cover. */
static void gather(const pixel_run *run, int index, uint8_t *to, const uint8_t *from, int64_t bytes)
{
    if (index == run->rows->window.rank - 1) {
        gather_line(run, to, from);
        return;
    }
    const np_window_axis *axis = &run->rows->window.axes[index];
    np_extent input = run->rows->inputs[index];
    int64_t at = run->at[index] * axis->stride - axis->before.code, share = bytes / axis->size;
    for (int64_t tap = 0; tap < axis->size; tap++, at += axis->dilation, to += share) {
        if (at >= 0 && at < input.count) {
            gather(run, index + 1, to, from + at * input.step, share);
            continue;
        }
        for (int64_t pixel = 0; pixel < run->count; pixel++) {
            memset(to + pixel * run->pitch, run->zero, (size_t)share);
        }
    }
}

static void gather_windows(const np_integer_rows *rows, const np_row_request *request, uint8_t *to,
                           int64_t pitch)
{
    int64_t last = rows->window.rank - 1;
    pixel_run run = {rows, .pitch = pitch};
    for (int64_t done = 0; done < request->count; done += run.count) {
        int64_t image = request->first + done;
        run.zero = (uint8_t)request->zeros[np_stack_offset(&rows->zeros, image)];
        for (int64_t axis = last; axis >= 0; axis--) {
            run.at[axis] = image % rows->outputs[axis];
            image /= rows->outputs[axis];
        }
        run.count = np_least(request->count - done, rows->outputs[last] - run.at[last]);
        const uint8_t *from = request->source + np_stack_offset(&rows->starts, image);
        gather(&run, 0, to + done * pitch, from, rows->depth);
    }
}

nk_byte_rows np_integer_rows_get(const np_integer_rows *rows, const nk_integer *kernels,
                                 const np_row_request *request, uint8_t *scratch)
{
    int64_t pitch = np_integer_rows_pitch(rows), count = request->count;
    if (pitch == 0) {
        int64_t step = rows->starts.rank > 0 ? rows->starts.axes[0].step : 0;
        return (nk_byte_rows){request->source + request->first * step, step, count,
                              rows->depth / 4};
    }
    for (int64_t row = 0; pitch > rows->depth && row < count; row++) {
        memset(scratch + (row + 1) * pitch - 4, rows->is_signed ? 0x80 : 0, 4);
    }
    if (rows->window.rank > 0) {
        gather_windows(rows, request, scratch, pitch);
    }
    for (int64_t row = 0; rows->window.rank == 0 && row < count; row++) {
        int64_t start = np_stack_offset(&rows->starts, request->first + row);
        copy_bytes(scratch + row * pitch, request->source + start, rows->depth);
    }
    if (rows->is_signed) {
        kernels->flip(scratch, count * pitch);
    }
    return (nk_byte_rows){scratch, pitch, count, pitch / 4};
}
