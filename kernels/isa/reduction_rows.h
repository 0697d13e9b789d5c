/* Reducing one row in the fixed order. */
#ifndef NK_ISA_REDUCTION_ROWS_H
#define NK_ISA_REDUCTION_ROWS_H

#include "kernels/isa/lanes.h"
#include "kernels/kernels.h"
#include "kernels/reduction.h"

void NK_PER_ISA(nk_softmax)(float *out, const float *rows, int64_t count, int64_t length,
                            float *powers);

/* Kinds with the bit I32 work on integers, which travel in the same vectors as floats do. With
 * RAW, an extreme is the CPU's own. */
typedef enum kind { SUM, PRODUCT, MIN, MAX, I32, RAW = 8 } kind;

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
    if (k & RAW) {
        return k == (MIN | RAW) ? nk_f32_min_raw(a, b) : nk_f32_max_raw(a, b);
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

#endif
