#include "kernels/half.h"

#include <string.h>

float nk_half_to_float(uint16_t half)
{
    uint32_t fraction = half & 0x3ffU;
    int exponent = (half >> 10) & 0x1f;
    uint32_t bits = 0;
    if (exponent == 0x1f) {
        bits = (fraction ? 0x7fc00000U : 0x7f800000U) | fraction << 13;
    } else if (exponent != 0) {
        bits = (uint32_t)(exponent + 112) << 23 | fraction << 13;
    } else if (fraction != 0) {
        int shift = __builtin_clz(fraction) - 21;
        bits = (uint32_t)(113 - shift) << 23 | ((fraction << shift) & 0x3ffU) << 13;
    }
    bits |= (uint32_t)(half & 0x8000U) << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint16_t half_magnitude(int exponent, uint64_t fraction)
{
    if (exponent == 1024 && fraction != 0) {
        return (uint16_t)(0x7e00U | fraction >> 42);
    }
    if (exponent > 15) {
        return 0x7c00U;
    }
    if (exponent < -25) {
        return 0;
    }
    uint64_t significand = fraction | UINT64_C(1) << 52;
    int dropped = exponent < -14 ? 28 - exponent : 42;
    uint64_t odd = (significand >> dropped) & 1;
    uint64_t rounded = (significand + (UINT64_C(1) << (dropped - 1)) - 1 + odd) >> dropped;
    /* The leading bit, and any carry out of it, adds to the exponent field. */
    return (uint16_t)(rounded + (exponent < -14 ? 0 : (uint64_t)(exponent + 14) << 10));
}

uint16_t nk_half_from_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)((bits >> 52) & 0x7ff) - 1023;
    uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    return (uint16_t)((bits >> 48 & 0x8000U) | half_magnitude(exponent, fraction));
}
