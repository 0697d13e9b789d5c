/* The CPU's own maximum will do for a softmax: the sign of a zero changes no exponential, and a NaN
 * spreads through the sum. */
#include "kernels/isa/reduction_rows.h"
#include "kernels/maths/exponential.h"

enum { TOGETHER = 4, LINE = 16 /* floats */, LEAD = 2048 /* bytes */ };

/* One loop scales the row before, takes this row's exponentials, and finds the next one's maximum.
 * So memory is read and written all the while that the arithmetic runs. */
typedef struct pass {
    float *result; /* or NULL, in the first row */
    const float *row, *next;
    float *powers; /* of the row before, and then of this one */
    nk_f32 factor, greatest, best;
} pass;

NK_INLINE void take_vectors(pass *p, int64_t at, int vectors, int lanes)
{
    nk_f32 next[TOGETHER];
#pragma GCC unroll 4
    for (int v = 0; v < vectors; v++, at += NK_LANES) {
        if (p->result) {
            nk_store_lanes(p->result + at, nk_f32_mul(nk_f32_load(p->powers + at), p->factor),
                           lanes);
        }
        nk_f32 x = load_padded(MAX, p->row + at, 0, lanes);
        nk_f32_store(p->powers + at, nk_f32_decay(nk_f32_sub(x, p->greatest)));
        next[v] = load_padded(MAX, p->next + at, 0, lanes);
        if (v * NK_LANES % LINE == 0 && vectors > 1 && p->result) {
            nk_fetch_beyond(p->next + at, LEAD);
            nk_fetch_beyond(p->result + at, LEAD);
        }
    }
    p->best = nk_f32_max_raw(p->best, fold_halves(MAX | RAW, next, vectors));
}

NK_INLINE void take_row(pass *p, int64_t length)
{
    int64_t at = 0;
    p->greatest = nk_f32_splat(fold_vector(MAX | RAW, p->best));
    p->best = neutral(MAX);
    for (; NK_LANES > 1 && at + TOGETHER * NK_LANES <= length; at += TOGETHER * NK_LANES) {
        take_vectors(p, at, TOGETHER, NK_LANES);
    }
    for (; at + NK_LANES <= length; at += NK_LANES) {
        take_vectors(p, at, 1, NK_LANES);
    }
    if (at < length) {
        take_vectors(p, at, 1, (int)(length - at));
        at += NK_LANES;
    }
    p->factor = nk_f32_splat(1 / reduce_row(SUM, p->powers, at));
}

static void take_long_rows(float *out, const float *rows, int64_t count, int64_t length,
                           float *powers)
{
    pass p = {.powers = powers, .best = neutral(MAX)};
    for (int64_t at = 0; at < length; at += NK_LANES) {
        p.best = nk_f32_max_raw(p.best, load_padded(MAX, rows + at, 0, length - at));
    }
    for (int64_t row = 0; row < count; row++) {
        p.row = rows + row * length;
        p.next = row + 1 < count ? p.row + length : p.row;
        take_row(&p, length);
        p.result = out + row * length;
    }
    for (int64_t at = 0; at < length; at += NK_LANES) {
        nk_store_lanes(p.result + at, nk_f32_mul(nk_f32_load(powers + at), p.factor),
                       nk_lanes_for(length - at));
    }
}

/* Rows of at most one element per logical lane, turned so that each lane of a vector has one. */
static void take_short_rows(float *out, const float *rows, int length)
{
    nk_f32 columns[NK_REDUCE_LANES], sums[NK_REDUCE_LANES];
    for (int at = 0; at < length; at += NK_LANES) {
        nk_load_square(columns + at, rows + at, length * (int64_t)sizeof(float), NK_LANES,
                       nk_lanes_for(length - at));
    }
    nk_f32 greatest = neutral(MAX);
    for (int i = 0; i < length; i++) {
        greatest = nk_f32_max_raw(greatest, columns[i]);
    }
    for (int i = 0; i < length; i++) {
        columns[i] = nk_f32_decay(nk_f32_sub(columns[i], greatest));
    }
#pragma GCC unroll 16
    for (int i = 0; i < NK_REDUCE_LANES; i++) {
        sums[i] = i < length ? columns[i] : neutral(SUM);
    }
    nk_f32 factors = nk_f32_div(nk_f32_splat(1), fold_halves(SUM, sums, NK_REDUCE_LANES));
    for (int at = 0; at < length; at += NK_LANES) {
        nk_f32 tile[NK_LANES];
#pragma GCC unroll 16
        for (int i = 0; i < NK_LANES; i++) {
            tile[i] = nk_f32_mul(columns[at + i], factors);
        }
        nk_f32_transpose(tile);
        nk_store_square(out + at, length, tile, NK_LANES, nk_lanes_for(length - at));
    }
}

void NK_PER_ISA(nk_softmax)(float *out, const float *rows, int64_t count, int64_t length,
                            float *powers)
{
    int64_t row = 0;
    for (; NK_LANES > 1 && length <= NK_REDUCE_LANES && row + NK_LANES <= count; row += NK_LANES) {
        take_short_rows(out + row * length, rows + row * length, (int)length);
    }
    if (row < count) {
        take_long_rows(out + row * length, rows + row * length, count - row, length, powers);
    }
}
