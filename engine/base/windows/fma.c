/* a * b + c with one rounding, to nearest, for CPUs without the instruction. */
#include "base/windows/fma.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define FRACTION_BITS 52
#define LOWEST_EXPONENT (-1074) /* of a double's last bit */
#define HIGHEST_EXPONENT 971

__extension__ typedef unsigned __int128 wide;

/* digits * 2^exponent */
typedef struct exact {
    wide digits;
    int exponent;
    bool is_negative;
} exact;

static uint64_t bits_of(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static double double_of(uint64_t bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The product is exact in a double. Making the sum odd where it is inexact keeps it off the ties of
 * a float. */
float fmaf(float a, float b, float c)
{
    const double product = (double)a * b;
    const double sum = product + c;
    const double from_c = sum - product;
    const double error = (product - (sum - from_c)) + (c - from_c);
    uint64_t bits = bits_of(sum);
    if ((error < 0 || error > 0) && bits % 2 == 0) {
        bits = (error < 0) == (sum < 0) ? bits + 1 : bits - 1;
    }
    return (float)double_of(bits);
}

static int top_bit(wide digits)
{
    const uint64_t high = (uint64_t)(digits >> 64);
    return high ? 127 - __builtin_clzll(high) : 63 - __builtin_clzll((uint64_t)digits);
}

/* Whatever falls off the end sets the last bit. */
static exact with_exponent(exact x, int exponent)
{
    const int shift = exponent - x.exponent;
    if (shift <= 0) {
        x.digits <<= -shift;
    } else {
        x.digits = shift < 128 ? x.digits >> shift | (x.digits << (128 - shift) != 0) : 1;
    }
    x.exponent = exponent;
    return x;
}

static exact exact_of(double x)
{
    const uint64_t bits = bits_of(x);
    const int field = (int)(bits >> FRACTION_BITS & 0x7ff);
    const int above_lowest = field > 0 ? field - 1 : 0;
    return (exact){(bits & INT64_MAX) - ((uint64_t)above_lowest << FRACTION_BITS),
                   LOWEST_EXPONENT + above_lowest, bits >> 63};
}

static int magnitude_of(exact x)
{
    return x.exponent + top_bit(x.digits);
}

/* The larger fills 126 bits, of which the last 20 are zeros. The other can lose digits only where
 * it is too small to cancel much. */
static exact add(exact x, exact y)
{
    const int exponent =
        (magnitude_of(x) > magnitude_of(y) ? magnitude_of(x) : magnitude_of(y)) - 125;
    x = with_exponent(x, exponent);
    y = with_exponent(y, exponent);
    if (x.is_negative == y.is_negative) {
        return (exact){x.digits + y.digits, exponent, x.is_negative};
    }
    return x.digits > y.digits ? (exact){x.digits - y.digits, exponent, x.is_negative}
                               : (exact){y.digits - x.digits, exponent, y.is_negative};
}

static double rounded(exact x)
{
    int last = magnitude_of(x) - FRACTION_BITS;
    last = last > LOWEST_EXPONENT ? last : LOWEST_EXPONENT;
    if (last > HIGHEST_EXPONENT) {
        return x.is_negative ? -__builtin_inf() : __builtin_inf();
    }
    const uint64_t quarters = (uint64_t)with_exponent(x, last - 2).digits;
    const uint64_t units = quarters / 4 + (quarters % 4 + quarters / 4 % 2 > 2);
    return double_of((uint64_t)x.is_negative << 63 |
                     (((uint64_t)(last - LOWEST_EXPONENT) << FRACTION_BITS) + units));
}

double fma(double a, double b, double c)
{
    if (a == 0 || b == 0 || !__builtin_isfinite(a) || !__builtin_isfinite(b)) {
        return a * b + c;
    }
    if (c == 0 || !__builtin_isfinite(c)) {
        return c == 0 ? a * b : c;
    }
    const exact x = exact_of(a);
    const exact y = exact_of(b);
    const exact product = {x.digits * y.digits, x.exponent + y.exponent,
                           x.is_negative != y.is_negative};
    const exact sum = add(product, exact_of(c));
    return sum.digits ? rounded(sum) : 0;
}
