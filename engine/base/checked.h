/* Small integer helpers, and arithmetic that reports overflow. */
#ifndef NP_BASE_CHECKED_H
#define NP_BASE_CHECKED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Each returns false if the result does not fit. */
#define NP_ADD_FITS(a, b, result) (!__builtin_add_overflow(a, b, result))
#define NP_MUL_FITS(a, b, result) (!__builtin_mul_overflow(a, b, result))

static inline int64_t np_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t np_most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For a >= 0 and b > 0. */
static inline int64_t np_ceil_div(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

static inline int64_t np_round_up(int64_t a, int64_t multiple)
{
    return np_ceil_div(a, multiple) * multiple;
}

/* Of sizes whose product is known to fit. */
static inline int64_t np_product(const int64_t *sizes, int count)
{
    int64_t product = 1;
    for (int i = 0; i < count; i++) {
        product *= sizes[i];
    }
    return product;
}

#endif
