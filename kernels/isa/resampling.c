/* Along a row each pixel has weights of its own, which would take gathers. So a tile is turned on
 * its side, where a vector holds one element of NK_LANES rows, and any weight serves all lanes. */
#include "kernels/resampling.h"
#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"
#include <math.h>

#define BLOCK 4 /* vectors, for as many separate chains of FMAs */
#define STRIP 256

_Static_assert((STRIP + 2 * NK_LANES) * NK_LANES * sizeof(float) <= NK_RESAMPLE_SLACK,
               "the slack holds a strip of rows, and rounds up the two turned rows");

NK_INLINE nk_f32 load(const void *row, bool bytes, int64_t at, int count)
{
    if (bytes) {
        const uint8_t *p = (const uint8_t *)row + at;
        return nk_f32_from_i32(count == NK_LANES ? nk_i32_load_u8(p)
                                                 : nk_i32_load_u8_part(p, count));
    }
    return nk_load_lanes((const float *)row + at, count);
}

NK_INLINE void store(void *row, bool bytes, int64_t at, nk_f32 value, int count)
{
    if (bytes) {
        value = nk_f32_min_raw(nk_f32_max_raw(value, nk_f32_zero()), nk_f32_splat(UINT8_MAX));
        if (count == NK_LANES) {
            nk_i32_store_8((uint8_t *)row + at, nk_i32_nearest(value));
        } else {
            nk_i32_store_8_part((uint8_t *)row + at, nk_i32_nearest(value), count);
        }
    } else {
        nk_store_lanes((float *)row + at, value, count);
    }
}

/* Sums for `vectors` neighbouring vectors, each of `count` elements. */
NK_INLINE void weighted_sums(nk_blend row, bool bytes, int64_t stride, int64_t at, int vectors,
                             int count, nk_f32 *sums)
{
    nk_f32 weight = nk_f32_splat(row.weights[0]);
#pragma GCC unroll 16
    for (int v = 0; v < vectors; v++) {
        sums[v] = nk_f32_mul(weight, load(row.first, bytes, at + v * NK_LANES, count));
    }
    for (int64_t tap = 1; tap < row.count; tap++) {
        at += stride;
        weight = nk_f32_splat(row.weights[tap]);
#pragma GCC unroll 16
        for (int v = 0; v < vectors; v++) {
            sums[v] = nk_f32_fma(weight, load(row.first, bytes, at + v * NK_LANES, count), sums[v]);
        }
    }
}

NK_INLINE void blend_as(nk_blend row, int64_t stride, void *to, int64_t count, bool from_bytes,
                        bool to_bytes)
{
    nk_f32 sums[BLOCK];
    int64_t at = 0;
    for (; at + BLOCK * NK_LANES <= count; at += BLOCK * NK_LANES) {
        weighted_sums(row, from_bytes, stride, at, BLOCK, NK_LANES, sums);
#pragma GCC unroll 16
        for (int v = 0; v < BLOCK; v++) {
            store(to, to_bytes, at + v * NK_LANES, sums[v], NK_LANES);
        }
    }
    for (; at < count && count >= NK_LANES; at += NK_LANES) {
        at = at + NK_LANES <= count ? at : count - NK_LANES; /* the last overlaps the one before */
        weighted_sums(row, from_bytes, stride, at, 1, NK_LANES, sums);
        store(to, to_bytes, at, sums[0], NK_LANES);
    }
    if (at < count) {
        weighted_sums(row, from_bytes, stride, 0, 1, (int)count, sums);
        store(to, to_bytes, 0, sums[0], (int)count);
    }
}

static void blend_rows(const nk_resample_format *format, const nk_blend *row, void *to,
                       int64_t count)
{
    bool to_bytes = format->to == NK_U8;
    if (format->from != NK_U8 && !to_bytes) {
        blend_as(*row, format->from_stride, to, count, false, false);
    } else if (format->from != NK_U8) {
        blend_as(*row, format->from_stride, to, count, false, true);
    } else if (to_bytes) {
        blend_as(*row, format->from_stride, to, count, true, true);
    } else {
        blend_as(*row, format->from_stride, to, count, true, false);
    }
}

static void blend_to_floats(const nk_resample_tile *tile, int row, int64_t first, int64_t count,
                            float *to)
{
    nk_resample_format format = tile->format;
    format.to = NK_F32;
    nk_blend blend = tile->rows[row];
    blend.first = (const char *)blend.first + first * (format.from == NK_U8 ? 1 : 4);
    blend_rows(&format, &blend, to, count);
}

/* `strip` is free memory for NK_LANES rows. */
static void blend_and_turn(const nk_resample_tile *tile, int first_row, int rows, float *strip,
                           float *turned)
{
    const int64_t elements = tile->source_count * tile->channels;
    if (rows < NK_LANES) { /* stale bits in the spare lanes might be slow denormals */
        memset(strip, 0, sizeof *strip * STRIP * NK_LANES);
    }
    for (int64_t first = 0; first < elements; first += STRIP) {
        int64_t count = elements - first < STRIP ? elements - first : STRIP;
        for (int row = 0; row < rows; row++) {
            blend_to_floats(tile, first_row + row, first, count, strip + row * STRIP);
        }
        for (int64_t at = 0; at < count; at += NK_LANES) {
            nk_f32 square[NK_LANES];
#pragma GCC unroll 16
            for (int i = 0; i < NK_LANES; i++) {
                square[i] = nk_f32_load(strip + i * STRIP + at);
            }
            nk_f32_transpose(square);
#pragma GCC unroll 16
            for (int i = 0; i < NK_LANES; i++) {
                nk_f32_store(turned + (first + at + i) * NK_LANES, square[i]);
            }
        }
    }
}

/* `group` of the channels, from `turned` and `to` on. */
NK_INLINE void blend_pixels(const nk_resample_tile *tile, const float *turned, float *to, int group)
{
    const nk_resample_tile t = *tile;
    const int64_t stride = t.channels * NK_LANES;
    for (int64_t pixel = 0; pixel < t.pixels; pixel++, to += stride) {
        nk_window window = t.windows[pixel];
        nk_blend blend = {turned, t.weights + window.weights, window.count};
        nk_f32 sums[BLOCK];
        weighted_sums(blend, false, stride, (window.first - t.source_first) * stride, group,
                      NK_LANES, sums);
#pragma GCC unroll 16
        for (int v = 0; v < group; v++) {
            nk_f32_store(to + v * NK_LANES, sums[v]);
        }
    }
}

static void blend_turned(const nk_resample_tile *tile, const float *turned, float *to)
{
    for (int64_t left = tile->channels; left > 0; left -= BLOCK) {
        int64_t at = (tile->channels - left) * NK_LANES;
        switch (left) {
        case 1:
            blend_pixels(tile, turned + at, to + at, 1);
            break;
        case 2:
            blend_pixels(tile, turned + at, to + at, 2);
            break;
        case 3:
            blend_pixels(tile, turned + at, to + at, 3);
            break;
        default:
            blend_pixels(tile, turned + at, to + at, BLOCK);
        }
    }
}

NK_INLINE void turn_back(const nk_resample_tile *tile, const float *turned, int first_row, int rows,
                         bool bytes)
{
    const int64_t elements = tile->pixels * tile->channels;
    const int64_t stride = tile->format.to_stride;
    void *to = tile->to;
    for (int64_t at = 0; at < elements; at += NK_LANES) {
        nk_f32 square[NK_LANES];
#pragma GCC unroll 16
        for (int i = 0; i < NK_LANES; i++) {
            square[i] = nk_f32_load(turned + (at + i) * NK_LANES);
        }
        nk_f32_transpose(square);
        int count = nk_lanes_for(elements - at);
        if (rows == NK_LANES && count == NK_LANES) {
#pragma GCC unroll 16
            for (int i = 0; i < NK_LANES; i++) {
                store(to, bytes, (first_row + i) * stride + at, square[i], NK_LANES);
            }
        } else {
            nk_f32 spilled[NK_LANES]; /* so that `square` can stay in registers */
#pragma GCC unroll 16
            for (int i = 0; i < NK_LANES; i++) {
                spilled[i] = square[i];
            }
            for (int i = 0; i < NK_LANES && i < rows; i++) {
                store(to, bytes, (first_row + i) * stride + at, spilled[i], count);
            }
        }
    }
}

/* One row without vectors, since its lanes would be empty. */
static void resample_row(const nk_resample_tile *tile, int row)
{
    const int64_t channels = tile->channels;
    blend_to_floats(tile, row, 0, tile->source_count * channels, tile->scratch);
    for (int64_t pixel = 0; pixel < tile->pixels; pixel++) {
        const nk_window window = tile->windows[pixel];
        const float *weights = tile->weights + window.weights;
        const float *source = tile->scratch + (window.first - tile->source_first) * channels;
        for (int64_t c = 0; c < channels; c++) {
            float sum = weights[0] * source[c];
            for (int64_t tap = 1; tap < window.count; tap++) {
                sum = fmaf(weights[tap], source[tap * channels + c], sum);
            }
            int64_t at = row * tile->format.to_stride + pixel * channels + c;
            if (tile->format.to == NK_U8) {
                store(tile->to, true, at, nk_f32_splat(sum), 1);
            } else {
                ((float *)tile->to)[at] = sum;
            }
        }
    }
}

NK_INLINE void blend_channels(const nk_resample_tile *tile, int row, bool to_bytes)
{
    const nk_resample_tile t = *tile;
    const int64_t size = to_bytes ? 1 : sizeof(float);
    char *to = (char *)t.to + row * t.format.to_stride * size;
    for (int64_t pixel = 0; pixel < t.pixels; pixel++, to += t.channels * size) {
        const nk_window window = t.windows[pixel];
        nk_blend blend = {t.scratch + (window.first - t.source_first) * t.channels,
                          t.weights + window.weights, window.count};
        blend_as(blend, t.channels, to, t.channels, false, to_bytes);
    }
}

static void resample_deep_row(const nk_resample_tile *tile, int row)
{
    blend_to_floats(tile, row, 0, tile->source_count * tile->channels, tile->scratch);
    if (tile->format.to == NK_U8) {
        blend_channels(tile, row, true);
    } else {
        blend_channels(tile, row, false);
    }
}

static void resample_turned(const nk_resample_tile *tile, int row, int rows)
{
    float *strip = tile->scratch;
    float *source = strip + STRIP * NK_LANES;
    float *result = source + (tile->source_count * tile->channels + NK_LANES) * NK_LANES;
    blend_and_turn(tile, row, rows, strip, source);
    blend_turned(tile, source, result);
    if (tile->format.to == NK_U8) {
        turn_back(tile, result, row, rows, true);
    } else {
        turn_back(tile, result, row, rows, false);
    }
}

static void resample_tile(const nk_resample_tile *tile)
{
    int row = 0;
    for (; tile->channels >= NK_RESAMPLE_MANY_CHANNELS && row < tile->row_count; row++) {
        resample_deep_row(tile, row);
    }
    for (; NK_LANES > 1 && tile->row_count - row >= NK_RESAMPLE_FEWEST; row += NK_LANES) {
        resample_turned(tile, row, nk_lanes_for(tile->row_count - row));
    }
    for (; row < tile->row_count; row++) {
        resample_row(tile, row);
    }
}

const nk_resampling NK_PER_ISA(nk_resampling) = {blend_rows, resample_tile};
