#ifndef NP_BASE_DIVISION_H
#define NP_BASE_DIVISION_H

#include <stdint.h>

/* Rounded down, whatever the signs. y is not 0, and the quotient fits. */
static inline int64_t np_floor_quotient(int64_t x, int64_t y)
{
    return x / y - (x % y != 0 && (x < 0) != (y < 0));
}

/* The greatest, of numbers that are not negative. */
static inline int64_t np_common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : np_common_divisor(b, a % b);
}

#endif
