/* Two f32 operations in one pass. A simple kernel waits on its loads and stores, so the second
 * operation costs next to nothing. */
#include "kernels/isa/elementwise_loop.h"

#define NONE(x, y) x
#define ADD(x, y) nk_f32_add(x, y)
#define SUB(x, y) nk_f32_sub(x, y)
#define SUB_FROM(x, y) nk_f32_sub(y, x)
#define MUL(x, y) nk_f32_mul(x, y)
#define NEG(x, y) nk_f32_neg(x)
#define ABS(x, y) nk_f32_abs(x)
#define SQRT(x, y) nk_f32_sqrt(x)
#define CONVERT(x, y) nk_f32_from_i32(nk_f32_bits(x))
#define AT_LEAST(x, y) nk_f32_abs(nk_f32_max_raw(y, x))
#define AT_MOST(x, y) nk_f32_min_raw(y, x)

#define THEN_ARITHMETIC(X, first) X(first, ADD) X(first, SUB) X(first, SUB_FROM) X(first, MUL)
#define THEN_LIMIT(X, first) X(first, AT_LEAST) X(first, AT_MOST)

// clang-format off
#define PAIRS(X)                                               \
    THEN_LIMIT(X, NONE)                                        \
    THEN_ARITHMETIC(X, ADD) THEN_LIMIT(X, ADD)                 \
    THEN_ARITHMETIC(X, SUB) THEN_LIMIT(X, SUB) X(SUB, ABS)     \
    THEN_ARITHMETIC(X, MUL) THEN_LIMIT(X, MUL)                 \
    THEN_ARITHMETIC(X, SQRT) X(SQRT, NEG)                      \
    THEN_ARITHMETIC(X, CONVERT)                                \
    X(AT_LEAST, AT_MOST) X(AT_LEAST, MUL) X(AT_MOST, AT_LEAST) X(AT_MOST, MUL)
// clang-format on

#define DEFINE(first, second) \
    NK_LANE_KERNEL(first##_then_##second, f32, f32, second(first(a, b), c))
PAIRS(DEFINE)

nk_map_kernel NK_PER_ISA(nk_find_pair)(nk_pair_step first, nk_pair_step second)
{
#define ENTRY(first, second) [NK_STEP_##first][NK_STEP_##second] = first##_then_##second,
    static const nk_map_kernel kernels[NK_STEP_COUNT][NK_STEP_COUNT] = {PAIRS(ENTRY)};
    return kernels[first][second];
}
