#include "kernels/reduction.h"
#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"

/* Kinds with the bit I32 work on integers, which travel in the same vectors as floats do. */
typedef enum kind { SUM, PRODUCT, MIN, MAX, I32 } kind;

enum { VECTORS = NK_REDUCE_LANES / NK_LANES, BLOCK = NK_REDUCE_LANES * NK_REDUCE_FAN, LEVELS = 6 };

NK_INLINE nk_i32 join_i32(kind k, nk_i32 a, nk_i32 b)
{
    return k == SUM       ? nk_i32_add(a, b)
           : k == PRODUCT ? nk_i32_mul(a, b)
           : k == MIN     ? nk_i32_min(a, b)
                          : nk_i32_max(a, b);
}

NK_INLINE nk_f32 join(kind k, nk_f32 a, nk_f32 b)
{
    if (k & I32) {
        return nk_f32_from_bits(join_i32(k ^ I32, nk_f32_bits(a), nk_f32_bits(b)));
    }
    return k == SUM       ? nk_f32_add(a, b)
           : k == PRODUCT ? nk_f32_mul(a, b)
           : k == MIN     ? nk_f32_min(a, b)
                          : nk_f32_max(a, b);
}

/* Joining with it changes nothing, so it can stand in for a missing branch of a tree. */
NK_INLINE nk_f32 neutral(kind k)
{
    static const int32_t integers[] = {0, 1, INT32_MAX, INT32_MIN};
    if (k & I32) {
        return nk_f32_from_bits(nk_i32_splat(integers[k ^ I32]));
    }
    return nk_f32_splat(k == SUM ? -0.0F : k == PRODUCT ? 1 : k == MIN ? INFINITY : -INFINITY);
}

NK_INLINE nk_f32 join_eight(kind k, const nk_f32 *v)
{
    return join(k, join(k, join(k, v[0], v[1]), join(k, v[2], v[3])),
                join(k, join(k, v[4], v[5]), join(k, v[6], v[7])));
}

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
        int lanes = width - at < NK_LANES ? (int)(width - at) : NK_LANES;
        tree_vector(k, out + at, rows + at, pitch, count, lanes);
    }
}

NK_INLINE nk_f32 load_padded(kind k, const float *row, int at, int64_t length)
{
    if (at + NK_LANES <= length) {
        return nk_f32_load(row + at);
    }
    if (at >= length) {
        return neutral(k);
    }
    int lanes = (int)(length - at);
    return nk_f32_select(nk_mask_first(lanes), nk_f32_load_part(row + at, lanes), neutral(k));
}

NK_INLINE nk_f32 block_tree(kind k, const float *block, int at, int64_t left)
{
    nk_f32 v[NK_REDUCE_FAN];
#pragma GCC unroll 8
    for (int i = 0; i < NK_REDUCE_FAN; i++) {
        v[i] = load_padded(k, block, at + i * NK_REDUCE_LANES, left);
    }
    return join_eight(k, v);
}

NK_INLINE float fold_vector(kind k, nk_f32 folded)
{
#pragma GCC unroll 4
    for (int half = NK_LANES / 2; half > 0; half /= 2) {
        nk_i32 partners = nk_i32_xor(nk_i32_iota(), nk_i32_splat(half));
        folded = join(k, folded, nk_f32_permute(folded, partners));
    }
    return nk_f32_first(folded);
}

NK_INLINE nk_f32 fold_halves(kind k, nk_f32 *vectors, int count)
{
#pragma GCC unroll 4
    for (int half = count / 2; half > 0; half /= 2) {
#pragma GCC unroll 8
        for (int v = 0; v < half; v++) {
            vectors[v] = join(k, vectors[v], vectors[v + half]);
        }
    }
    return vectors[0];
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

/* Finished subtrees wait on a stack, and merge as the bits of a counter carry. */
NK_INLINE float reduce_row(kind k, const float *row, int64_t length)
{
    nk_f32 waiting[LEVELS][VECTORS];
    nk_f32 lanes[VECTORS];
    int depth = 0;
    for (int64_t block = 0, left = length;; block++, left -= BLOCK, row += BLOCK) {
#pragma GCC unroll 2
        for (int v = 0; v < VECTORS; v++) {
            lanes[v] = left >= BLOCK ? block_tree(k, row, v * NK_LANES, BLOCK)
                                     : block_tree(k, row, v * NK_LANES, left);
        }
        for (int64_t carry = left > BLOCK ? block : -1; depth > 0 && carry & 1; carry >>= 1) {
            depth--;
#pragma GCC unroll 2
            for (int v = 0; v < VECTORS; v++) {
                lanes[v] = join(k, waiting[depth][v], lanes[v]);
            }
        }
        if (left <= BLOCK) {
            return fold_vector(k, fold_halves(k, lanes, VECTORS));
        }
#pragma GCC unroll 2
        for (int v = 0; v < VECTORS; v++) {
            waiting[depth][v] = lanes[v];
        }
        depth++;
    }
}

/* The CPU's own min and max are right unless there is a NaN, which a sum beside them shows, or the
 * result is a zero, whose sign they may get wrong. */
NK_INLINE bool quick_extreme(kind k, const float *row, int64_t length, float *result)
{
    enum { CHAINS = 4, STEP = CHAINS * NK_LANES };
    if ((k != MIN && k != MAX) || NK_LANES == 1 || length < STEP) {
        return false;
    }
    nk_f32 best[CHAINS];
    nk_f32 sums[CHAINS];
#pragma GCC unroll 4
    for (int c = 0; c < CHAINS; c++) {
        best[c] = sums[c] = nk_f32_load(row + length - STEP + c * NK_LANES);
    }
#pragma GCC unroll 1
    for (int64_t at = 0; at + STEP < length; at += STEP) {
#pragma GCC unroll 4
        for (int c = 0; c < CHAINS; c++) {
            nk_f32 next = nk_f32_load(row + at + c * NK_LANES);
            best[c] = k == MIN ? nk_f32_min_raw(best[c], next) : nk_f32_max_raw(best[c], next);
            sums[c] = nk_f32_add(sums[c], next);
        }
    }
    nk_f32 sum = nk_f32_add(nk_f32_add(sums[0], sums[1]), nk_f32_add(sums[2], sums[3]));
    *result = fold_vector(k, join(k, join(k, best[0], best[1]), join(k, best[2], best[3])));
    return *result != 0 && !nk_mask_any(nk_f32_is_nan(sum));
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
    {[NK_LANE_F32] = TABLE(f32_rows), [NK_LANE_I32] = TABLE(i32_rows)}};
