#include "kernels/isa/reduction_rows.h"

NK_INLINE void tree_vector(kind k, float *out, const float *rows, int64_t pitch, int count,
                           int lanes)
{
    nk_f32 v[NK_REDUCE_FAN];
#pragma GCC unroll 8
    for (int i = 0; i < NK_REDUCE_FAN; i++) {
        v[i] = i < count ? nk_load_lanes(rows + i * pitch, lanes) : neutral(k);
    }
    nk_store_lanes(out, count == 2 ? join(k, v[0], v[1]) : join_eight(k, v), lanes);
}

NK_INLINE void tree_f32(kind k, float *out, const float *rows, int64_t pitch, int count,
                        int64_t width)
{
    int64_t at = 0;
    for (; count == NK_REDUCE_FAN && at + NK_LANES <= width; at += NK_LANES) {
        tree_vector(k, out + at, rows + at, pitch, NK_REDUCE_FAN, NK_LANES);
    }
    for (; count == 2 && at + NK_LANES <= width; at += NK_LANES) {
        tree_vector(k, out + at, rows + at, pitch, 2, NK_LANES);
    }
    for (; at < width; at += NK_LANES) {
        int lanes = nk_lanes_for(width - at);
        tree_vector(k, out + at, rows + at, pitch, count, lanes);
    }
}

/* Rows of at most one element per logical lane, turned so that each lane of a vector folds one. */
NK_INLINE void reduce_short_rows(kind k, float *out, const float *rows, int64_t length)
{
    nk_f32 folded[NK_LANES];
    for (int row = 0; row < NK_LANES; row++, rows += length) {
        folded[row] = load_padded(k, rows, 0, length);
        if (length > NK_LANES) {
            folded[row] = join(k, folded[row], load_padded(k, rows, NK_LANES, length));
        }
    }
    nk_f32_transpose(folded);
    nk_f32_store(out, fold_halves(k, folded, NK_LANES));
}

/* The CPU's own min and max are right unless there is a NaN, or the result is a zero, whose sign
 * they may get wrong. */
NK_INLINE bool quick_extreme(kind k, const float *row, int64_t length, float *result)
{
    enum { CHAINS = 4, STEP = CHAINS * NK_LANES };
    if ((k != MIN && k != MAX) || NK_LANES == 1 || length < STEP) {
        return false;
    }
    nk_f32 best[CHAINS];
    nk_f32 next[CHAINS];
#pragma GCC unroll 4
    for (int c = 0; c < CHAINS; c++) {
        best[c] = nk_f32_load(row + length - STEP + c * NK_LANES);
    }
    nk_mask numbers[] = {nk_f32_ordered(best[0], best[1]), nk_f32_ordered(best[2], best[3])};
#pragma GCC unroll 1
    for (int64_t at = 0; at + STEP < length; at += STEP) {
#pragma GCC unroll 4
        for (int c = 0; c < CHAINS; c++) {
            next[c] = nk_f32_load(row + at + c * NK_LANES);
            best[c] = join(k | RAW, best[c], next[c]);
        }
        numbers[0] = nk_mask_and(numbers[0], nk_f32_ordered(next[0], next[1]));
        numbers[1] = nk_mask_and(numbers[1], nk_f32_ordered(next[2], next[3]));
    }
    *result = fold_vector(k | RAW, fold_halves(k | RAW, best, CHAINS));
    return *result != 0 && nk_mask_all(nk_mask_and(numbers[0], numbers[1]));
}

NK_INLINE void reduce_rows(kind k, float *out, const float *rows, int64_t count, int64_t length)
{
    int64_t row = 0;
    for (; VECTORS <= 2 && length <= NK_REDUCE_LANES && row + NK_LANES <= count; row += NK_LANES) {
        reduce_short_rows(k, out + row, rows + row * length, length);
    }
    for (; row < count; row++) {
        if (!quick_extreme(k, rows + row * length, length, &out[row])) {
            out[row] = reduce_row(k, rows + row * length, length);
        }
    }
}

NK_INLINE double join_f64(kind k, double a, double b)
{
    return k == SUM ? a + b : k == PRODUCT ? a * b : nk_extreme(a, b, k == MAX);
}

NK_INLINE void tree_f64(kind k, double *out, const double *rows, int64_t pitch, int count,
                        int64_t width)
{
    for (int64_t at = 0; at < width; at++) {
        double v[NK_REDUCE_FAN] = {0};
        for (int i = 0; i < count; i++) {
            v[i] = rows[i * pitch + at];
        }
        for (int apart = 1; apart < count; apart *= 2) {
            for (int i = 0; i + apart < count; i += 2 * apart) {
                v[i] = join_f64(k, v[i], v[i + apart]);
            }
        }
        out[at] = v[0];
    }
}

NK_INLINE int64_t join_i64(kind k, int64_t a, int64_t b)
{
    if (k == SUM || k == PRODUCT) {
        return (int64_t)(k == SUM ? (uint64_t)a + (uint64_t)b : (uint64_t)a * (uint64_t)b);
    }
    return (a < b) == (k == MIN) ? a : b;
}

/* Integers give the same result in any order. */
NK_INLINE void tree_i64(kind k, int64_t *out, const int64_t *rows, int64_t pitch, int count,
                        int64_t width)
{
    for (int64_t at = 0; at < width; at++) {
        int64_t joined = rows[at];
        for (int i = 1; i < count; i++) {
            joined = join_i64(k, joined, rows[i * pitch + at]);
        }
        out[at] = joined;
    }
}

#define KINDS(X, name, ...)   \
    X(name, SUM, __VA_ARGS__) \
    X(name, PRODUCT, __VA_ARGS__) X(name, MIN, __VA_ARGS__) X(name, MAX, __VA_ARGS__)
#define DEFINE_TREE(name, k, body, flags)                                                        \
    static void name##_##k(void *out, const void *rows, int64_t pitch, int count, int64_t width) \
    {                                                                                            \
        body(k | flags, out, rows, pitch, count, width);                                         \
    }
#define DEFINE_ROWS(name, k, flags)                                                    \
    static void name##_##k(void *out, const void *rows, int64_t count, int64_t length) \
    {                                                                                  \
        reduce_rows(k | flags, out, rows, count, length);                              \
    }
KINDS(DEFINE_TREE, f32, tree_f32, 0)
KINDS(DEFINE_TREE, i32, tree_f32, I32)
KINDS(DEFINE_TREE, f64, tree_f64, 0)
KINDS(DEFINE_TREE, i64, tree_i64, 0)
KINDS(DEFINE_ROWS, f32_rows, 0)
KINDS(DEFINE_ROWS, i32_rows, I32)

#define TABLE(name)                                        \
    {                                                      \
        name##_SUM, name##_PRODUCT, name##_MIN, name##_MAX \
    }
const nk_reduction NK_PER_ISA(nk_reduction) = {
    {[NK_LANE_F32] = TABLE(f32),
     [NK_LANE_I32] = TABLE(i32),
     [NK_LANE_F64] = TABLE(f64),
     [NK_LANE_I64] = TABLE(i64)},
    {[NK_LANE_F32] = TABLE(f32_rows), [NK_LANE_I32] = TABLE(i32_rows)},
    NK_PER_ISA(nk_softmax)};
