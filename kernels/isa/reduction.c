#include "kernels/reduction.h"
#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"

typedef enum kind { SUM, PRODUCT, MIN, MAX } kind;

enum { VECTORS = NK_REDUCE_LANES / NK_LANES, BLOCK = NK_REDUCE_LANES * NK_REDUCE_FAN, LEVELS = 6 };

NK_INLINE nk_f32 join(kind k, nk_f32 a, nk_f32 b)
{
    return k == SUM       ? nk_f32_add(a, b)
           : k == PRODUCT ? nk_f32_mul(a, b)
           : k == MIN     ? nk_f32_min(a, b)
                          : nk_f32_max(a, b);
}

/* Joining with it changes nothing, so it can stand in for a missing branch of a tree. */
NK_INLINE nk_f32 neutral(kind k)
{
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

NK_INLINE nk_f32 block_tree(kind k, const float *block, int at, int64_t left)
{
    nk_f32 v[NK_REDUCE_FAN];
#pragma GCC unroll 8
    for (int i = 0; i < NK_REDUCE_FAN; i++, at += NK_REDUCE_LANES) {
        if (at + NK_LANES <= left) {
            v[i] = nk_f32_load(block + at);
        } else if (at < left) {
            int lanes = (int)(left - at);
            v[i] = nk_f32_select(nk_mask_first(lanes), nk_f32_load_part(block + at, lanes),
                                 neutral(k));
        } else {
            v[i] = neutral(k);
        }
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

NK_INLINE float fold_lanes(kind k, nk_f32 *lanes)
{
    for (int half = VECTORS / 2; half > 0; half /= 2) {
        for (int v = 0; v < half; v++) {
            lanes[v] = join(k, lanes[v], lanes[v + half]);
        }
    }
    return fold_vector(k, lanes[0]);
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
            return fold_lanes(k, lanes);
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
    if (k < MIN || NK_LANES == 1 || length < STEP) {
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

NK_INLINE int64_t join_integers(kind k, int64_t a, int64_t b)
{
    if (k == SUM || k == PRODUCT) {
        return (int64_t)(k == SUM ? (uint64_t)a + (uint64_t)b : (uint64_t)a * (uint64_t)b);
    }
    return (a < b) == (k == MIN) ? a : b;
}

/* Integers give the same result in any order. */
#define DEFINE_INTEGER_TREE(name, type)                                                       \
    NK_INLINE void tree_##name(kind k, type *out, const type *rows, int64_t pitch, int count, \
                               int64_t width)                                                 \
    {                                                                                         \
        for (int64_t at = 0; at < width; at++) {                                              \
            int64_t joined = rows[at];                                                        \
            for (int i = 1; i < count; i++) {                                                 \
                joined = join_integers(k, joined, rows[i * pitch + at]);                      \
            }                                                                                 \
            out[at] = (type)joined;                                                           \
        }                                                                                     \
    }
DEFINE_INTEGER_TREE(i32, int32_t)
DEFINE_INTEGER_TREE(i64, int64_t)

#define KINDS(X, type) X(type, SUM) X(type, PRODUCT) X(type, MIN) X(type, MAX)
#define DEFINE_TREE(type, k)                                                                     \
    static void type##_##k(void *out, const void *rows, int64_t pitch, int count, int64_t width) \
    {                                                                                            \
        tree_##type(k, out, rows, pitch, count, width);                                          \
    }
#define DEFINE_ROWS(name, k)                                                             \
    static void name##_##k(float *out, const float *rows, int64_t count, int64_t length) \
    {                                                                                    \
        for (int64_t row = 0; row < count; row++) {                                      \
            if (!quick_extreme(k, rows + row * length, length, &out[row])) {             \
                out[row] = reduce_row(k, rows + row * length, length);                   \
            }                                                                            \
        }                                                                                \
    }
KINDS(DEFINE_TREE, f32)
KINDS(DEFINE_TREE, i32)
KINDS(DEFINE_TREE, f64)
KINDS(DEFINE_TREE, i64)
KINDS(DEFINE_ROWS, rows)

#define NAME(type, k) type##_##k,
const nk_reduction NK_PER_ISA(nk_reduction) = {{[NK_LANE_F32] = {KINDS(NAME, f32)},
                                                [NK_LANE_I32] = {KINDS(NAME, i32)},
                                                [NK_LANE_F64] = {KINDS(NAME, f64)},
                                                [NK_LANE_I64] = {KINDS(NAME, i64)}},
                                               {KINDS(NAME, rows)}};
