/* Tiles of 2 interpolate at 0, 1, -1 and infinity, and tiles of 4 at 0, A, -A, B, -B and infinity.
 */
#include "kernels/isa/contraction_tiles.h"

/* These lose fewer bits than 1 and 2 do, and their powers are exact. */
#define A 0.625F
#define B 1.5F

enum { MOST = 6, CHUNK = 64 };
_Static_assert((int)NK_PANEL <= (int)CHUNK, "a chunk holds at least one tile's products");

NK_INLINE nk_f32 times(float factor, nk_f32 x)
{
    return nk_f32_mul(nk_f32_splat(factor), x);
}

NK_INLINE nk_f32 plus_times(nk_f32 sum, float factor, nk_f32 x)
{
    return nk_f32_fma(nk_f32_splat(factor), x, sum);
}

NK_INLINE nk_f32 minus_times(nk_f32 sum, float factor, nk_f32 x)
{
    return nk_f32_fnma(nk_f32_splat(factor), x, sum);
}

/* The three taps as a polynomial, at `point` and at its negative. */
NK_INLINE void evaluate(const nk_f32 *g, float point, float scale, nk_f32 *pair)
{
    nk_f32 even = plus_times(g[0], point * point, g[2]);
    pair[0] = times(scale, plus_times(even, point, g[1]));
    pair[1] = times(scale, minus_times(even, point, g[1]));
}

NK_INLINE void spread_taps(int side, const nk_f32 *g, nk_f32 *u)
{
    if (side == 2) {
        u[0] = g[0];
        evaluate(g, 1, 0.5F, u + 1);
    } else {
        u[0] = times(1 / (A * A * B * B), g[0]);
        evaluate(g, A, 1 / (2 * A * A * (A * A - B * B)), u + 1);
        evaluate(g, B, 1 / (2 * B * B * (B * B - A * A)), u + 3);
    }
    u[side + 1] = g[2];
}

NK_INLINE void spread_pair(const nk_f32 *d, float point, float other, nk_f32 *pair)
{
    nk_f32 even = minus_times(d[4], other * other, d[2]);
    nk_f32 odd = minus_times(d[3], other * other, d[1]);
    pair[0] = plus_times(even, point, odd);
    pair[1] = minus_times(even, point, odd);
}

NK_INLINE void spread_inputs(int side, const nk_f32 *d, nk_f32 *v)
{
    if (side == 2) {
        v[0] = nk_f32_sub(d[0], d[2]);
        v[1] = nk_f32_add(d[1], d[2]);
        v[2] = nk_f32_sub(d[2], d[1]);
        v[3] = nk_f32_sub(d[3], d[1]);
        return;
    }
    v[0] = plus_times(minus_times(d[4], A * A + B * B, d[2]), A * A * B * B, d[0]);
    spread_pair(d, A, B, v + 1);
    spread_pair(d, B, A, v + 3);
    v[5] = plus_times(minus_times(d[5], A * A + B * B, d[3]), A * A * B * B, d[1]);
}

NK_INLINE void gather_outputs(int side, const nk_f32 *m, nk_f32 *y)
{
    nk_f32 a_even = nk_f32_add(m[1], m[2]), a_odd = nk_f32_sub(m[1], m[2]);
    if (side == 2) {
        y[0] = nk_f32_add(m[0], a_even);
        y[1] = nk_f32_add(m[3], a_odd);
        return;
    }
    nk_f32 b_even = nk_f32_add(m[3], m[4]), b_odd = nk_f32_sub(m[3], m[4]);
    y[0] = nk_f32_add(nk_f32_add(m[0], a_even), b_even);
    y[1] = plus_times(times(A, a_odd), B, b_odd);
    y[2] = plus_times(times(A * A, a_even), B * B, b_even);
    y[3] = plus_times(plus_times(m[5], A * A * A, a_odd), B * B * B, b_odd);
}

/* Each transform goes along the rows into `half`, and then down its columns. It takes a chunk of
 * the channels at a time, so that it reads and writes whole cache lines. */
typedef float half_done[MOST][MOST][CHUNK];

NK_INLINE void load_line(nk_f32 *line, int count, const float *from, int64_t step)
{
    NK_UNROLLED
    for (int i = 0; i < count; i++) {
        line[i] = nk_f32_load(from + i * step);
    }
}

NK_INLINE void store_line(float *to, int64_t step, const nk_f32 *line, int count)
{
    NK_UNROLLED
    for (int i = 0; i < count; i++) {
        nk_f32_store(to + i * step, line[i]);
    }
}

NK_INLINE void weights(int side, float *to, int64_t position_step, const float *taps,
                       int64_t columns)
{
    half_done half;
    nk_f32 line[3], spread[MOST];
    for (int64_t at = 0; at < columns; at += NK_LANES) {
        for (int i = 0; i < 3; i++) {
            load_line(line, 3, taps + 3 * i * columns + at, columns);
            spread_taps(side, line, spread);
            store_line(half[i][0], CHUNK, spread, side + 2);
        }
        for (int j = 0; j < side + 2; j++) {
            load_line(line, 3, half[0][j], MOST * CHUNK);
            spread_taps(side, line, spread);
            store_line(to + j * position_step + at, (side + 2) * position_step, spread, side + 2);
        }
    }
}

NK_INLINE void input_row(int side, float *to, const float *const *pixels, int64_t at, int lanes)
{
    nk_f32 line[MOST], spread[MOST];
    NK_UNROLLED
    for (int j = 0; j < side + 2; j++) {
        line[j] = nk_load_lanes(pixels[j] + at, lanes);
    }
    spread_inputs(side, line, spread);
    store_line(to, CHUNK, spread, side + 2);
}

NK_INLINE void input_chunk(int side, float *to, int64_t position_step, const float *const *pixels,
                           int64_t first, int64_t count)
{
    half_done half;
    NK_ROLLED
    for (int i = 0; i < side + 2; i++, pixels += side + 2) {
        int64_t at = 0;
        for (; at + NK_LANES <= count; at += NK_LANES) {
            input_row(side, half[i][0] + at, pixels, first + at, NK_LANES);
        }
        if (at < count) {
            input_row(side, half[i][0] + at, pixels, first + at, (int)(count - at));
        }
    }
    NK_ROLLED
    for (int j = 0; j < side + 2; j++, to += position_step) {
        for (int64_t at = 0; at < count; at += NK_LANES) {
            nk_f32 line[MOST], spread[MOST];
            load_line(line, side + 2, half[0][j] + at, MOST * CHUNK);
            spread_inputs(side, line, spread);
            store_line(to + first + at, (side + 2) * position_step, spread, side + 2);
        }
    }
}

NK_INLINE void input(int side, float *to, int64_t position_step, const float *const *pixels,
                     int64_t channels)
{
    for (int64_t first = 0; first < channels; first += CHUNK) {
        input_chunk(side, to, position_step, pixels, first,
                    channels - first < CHUNK ? channels - first : CHUNK);
    }
}

NK_INLINE void output_column(int side, const nk_winograd_run *run, float *to, const float *half,
                             int64_t at, int lanes)
{
    nk_f32 line[MOST], outputs[MOST];
    load_line(line, side + 2, half + at, MOST * CHUNK);
    gather_outputs(side, line, outputs);
    /* Adding -0 changes nothing. */
    nk_f32 bias = run->bias ? nk_load_lanes(run->bias + at, lanes) : nk_f32_splat(-0.0F);
    NK_UNROLLED
    for (int i = 0; i < side; i++) {
        if (i < run->height) {
            nk_store_lanes(to + i * run->row_step + at, nk_f32_add(outputs[i], bias), lanes);
        }
    }
}

/* The products of neighbouring tiles follow each other, so a chunk holds several tiles. */
NK_INLINE void output_chunk(int side, const nk_winograd_run *run, int64_t first, int64_t end)
{
    half_done half;
    const float *products = run->products + first / side * run->tile_step;
    int64_t count = (end - first + side - 1) / side * run->tile_step;
    NK_ROLLED
    for (int i = 0; i < side + 2; i++, products += (side + 2) * run->position_step) {
        for (int64_t at = 0; at < count; at += NK_LANES) {
            nk_f32 line[MOST], outputs[MOST];
            load_line(line, side + 2, products + at, run->position_step);
            gather_outputs(side, line, outputs);
            store_line(half[i][0] + at, CHUNK, outputs, side);
        }
    }
    for (uint64_t x = 0; x < (uint64_t)(end - first); x++) {
        float *to = run->result + (first + (int64_t)x) * run->pixel_step;
        const float *column = half[0][x % side] + (int64_t)(x / side) * run->tile_step;
        int64_t at = 0;
        for (; at + NK_LANES <= run->channels; at += NK_LANES) {
            output_column(side, run, to, column, at, NK_LANES);
        }
        if (at < run->channels) {
            output_column(side, run, to, column, at, (int)(run->channels - at));
        }
    }
}

NK_INLINE void output(int side, const nk_winograd_run *restrict run)
{
    int64_t width = CHUNK / run->tile_step * side;
    for (int64_t x = 0; x < run->width; x += width) {
        output_chunk(side, run, x, x + width < run->width ? x + width : run->width);
    }
}

#define DEFINE_TRANSFORMS(side)                                                            \
    static void weights_##side(float *to, int64_t position_step, const float *taps,        \
                               int64_t columns)                                            \
    {                                                                                      \
        weights(side, to, position_step, taps, columns);                                   \
    }                                                                                      \
    static void input_##side(float *to, int64_t position_step, const float *const *pixels, \
                             int64_t channels)                                             \
    {                                                                                      \
        input(side, to, position_step, pixels, channels);                                  \
    }                                                                                      \
    static void output_##side(const nk_winograd_run *restrict run)                         \
    {                                                                                      \
        output(side, run);                                                                 \
    }
DEFINE_TRANSFORMS(2)
DEFINE_TRANSFORMS(4)

const nk_winograd NK_PER_ISA(nk_winograd)[2] = {{weights_2, input_2, output_2},
                                                {weights_4, input_4, output_4}};
