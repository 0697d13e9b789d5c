/* The table of contraction kernels, and plain loops for the types that have no register tile. */
#include "kernels/isa/contraction_tiles.h"

#include <math.h>

#define WRAPPING_FMA(x, y, z) ((x) * (y) + (z))

/* Defines `name`, which calls name_at() for each row and each `width` columns of a block. */
#define DEFINE_BLOCK(name, width)                                                  \
    static void name(const nk_block *block)                                        \
    {                                                                              \
        for (int64_t row = 0; row < block->row_count; row++) {                     \
            for (int64_t column = 0; column < block->columns; column += (width)) { \
                name##_at(block, block->rows[row], column);                        \
            }                                                                      \
        }                                                                          \
    }

/* The innermost loop has the length of a vector, so that the compiler can vectorise it. */
#define DEFINE_PRODUCT(name, T, FMA)                                                          \
    static void name##_at(const nk_block *block, nk_pair row, int64_t column)                 \
    {                                                                                         \
        const T *source = (const T *)block->source + row.source;                              \
        const T *weights = (const T *)block->weights + nk_weight_column(block, column);       \
        const T *bias = block->bias;                                                          \
        T *result = (T *)block->result + row.partner + column;                                \
        int64_t count = nk_lanes_for(block->columns - column);                                \
        T sums[NK_LANES] = {0};                                                               \
        memcpy(sums, result, block->accumulates ? (size_t)count * sizeof(T) : 0);             \
        for (const nk_pair *tap = block->taps; tap < block->taps + block->tap_count; tap++) { \
            for (int64_t k = 0; k < block->depth; k++) {                                      \
                T factor = source[tap->source + k * block->source_step];                      \
                const T *line = weights + tap->partner + k * block->weight_step;              \
                for (int i = 0; i < NK_LANES; i++) {                                          \
                    sums[i] = FMA(factor, line[i], sums[i]);                                  \
                }                                                                             \
            }                                                                                 \
        }                                                                                     \
        for (int i = 0; i < count; i++) {                                                     \
            result[i] = bias ? sums[i] + bias[column + i] : sums[i];                          \
        }                                                                                     \
    }                                                                                         \
    DEFINE_BLOCK(name, NK_LANES)

#define DEFINE_DEPTHWISE(name, T, FMA)                                                        \
    static void name##_at(const nk_block *block, nk_pair row, int64_t column)                 \
    {                                                                                         \
        const T *source = (const T *)block->source + row.source + column;                     \
        const T *weights = (const T *)block->weights + nk_weight_column(block, column);       \
        const T *bias = block->bias;                                                          \
        T sum = 0;                                                                            \
        for (const nk_pair *tap = block->taps; tap < block->taps + block->tap_count; tap++) { \
            sum = FMA(source[tap->source], weights[tap->partner], sum);                       \
        }                                                                                     \
        ((T *)block->result)[row.partner + column] = bias ? sum + bias[column] : sum;         \
    }                                                                                         \
    DEFINE_BLOCK(name, 1)

DEFINE_PRODUCT(product_f64, double, fma)
DEFINE_PRODUCT(product_i32, uint32_t, WRAPPING_FMA)
DEFINE_PRODUCT(product_i64, uint64_t, WRAPPING_FMA)
DEFINE_DEPTHWISE(depthwise_f64, double, fma)
DEFINE_DEPTHWISE(depthwise_i32, uint32_t, WRAPPING_FMA)
DEFINE_DEPTHWISE(depthwise_i64, uint64_t, WRAPPING_FMA)

static void average_f64_at(const nk_block *block, nk_pair row, int64_t column)
{
    const double *source = (const double *)block->source + row.source + column;
    double sum = 0;
    for (int64_t t = 0; t < block->tap_count; t++) {
        sum += source[block->taps[t].source];
    }
    ((double *)block->result)[row.partner + column] = sum / block->divisor;
}
DEFINE_BLOCK(average_f64, 1)

/* NaN is above everything, and +0 above -0. */
static bool float_above(double x, double best)
{
    return x > best || (isnan(x) && !isnan(best)) || (x == best && signbit(best) && !signbit(x));
}

static bool integer_above(int64_t x, int64_t best)
{
    return x > best;
}

/* Defines find_SUFFIX(), which gives the offset of the greatest element, and argmax_SUFFIX(). */
#define DEFINE_ARGMAX(suffix, T, above)                                                          \
    static int64_t find_##suffix(const nk_block *block, int64_t start)                           \
    {                                                                                            \
        const T *source = block->source;                                                         \
        int64_t best = start + block->taps[0].source;                                            \
        for (int64_t t = 1; t < block->tap_count; t++) {                                         \
            int64_t at = start + block->taps[t].source;                                          \
            best = above(source[at], source[best]) ? at : best;                                  \
        }                                                                                        \
        return best;                                                                             \
    }                                                                                            \
    static void argmax_##suffix##_at(const nk_block *block, nk_pair row, int64_t column)         \
    {                                                                                            \
        ((int64_t *)block->result)[row.partner + column] =                                       \
            block->tap_count ? block->position + find_##suffix(block, row.source + column) : -1; \
    }                                                                                            \
    DEFINE_BLOCK(argmax_##suffix, 1)

#define DEFINE_MAX(suffix, T, lowest)                                                        \
    static void max_##suffix##_at(const nk_block *block, nk_pair row, int64_t column)        \
    {                                                                                        \
        const T *source = block->source;                                                     \
        ((T *)block->result)[row.partner + column] =                                         \
            block->tap_count ? source[find_##suffix(block, row.source + column)] : (lowest); \
    }                                                                                        \
    DEFINE_BLOCK(max_##suffix, 1)

DEFINE_ARGMAX(f32, float, float_above)
DEFINE_ARGMAX(f64, double, float_above)
DEFINE_ARGMAX(i64, int64_t, integer_above)
DEFINE_MAX(f64, double, -INFINITY)
DEFINE_MAX(i64, int64_t, INT64_MIN)

#ifdef NK_FOR_AVX512
extern const nk_contraction nk_contraction_avx2;
#define NARROWER (&nk_contraction_avx2)
#else
#define NARROWER NULL
#endif

/* The lanes are in the order f32, i32, f64, i64. */
const nk_contraction NK_PER_ISA(nk_contraction) = {
    .lanes = NK_LANES,
    .panel_columns = NK_PANEL,
    .streaming_product = NK_PER_ISA(nk_streaming_product_f32),
    .turned_product = NK_PER_ISA(nk_turned_product_f32),
    .winograd = NK_PER_ISA(nk_winograd),
    .narrower = NARROWER,
    .kernels = {
        [NK_BLOCK_PRODUCT] = {NK_PER_ISA(nk_product_f32), product_i32, product_f64, product_i64},
        [NK_BLOCK_DEPTHWISE] = {NK_PER_ISA(nk_depthwise_f32), depthwise_i32, depthwise_f64,
                                depthwise_i64},
        [NK_BLOCK_AVERAGE] = {NK_PER_ISA(nk_average_f32), NULL, average_f64, NULL},
        [NK_BLOCK_MAX] = {NK_PER_ISA(nk_max_f32), NULL, max_f64, max_i64},
        [NK_BLOCK_ARGMAX] = {argmax_f32, NULL, argmax_f64, argmax_i64},
    }};
