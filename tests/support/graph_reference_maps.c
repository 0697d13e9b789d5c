/* One element of a map, in plain C. */
#include "support/graph_case.h"

#include <float.h>
#include <math.h>

int64_t highest_of(neap_type type)
{
    static const int64_t highest[NEAP_F64 + 1] = {
        0, 1, UINT8_MAX, INT8_MAX, UINT16_MAX, INT16_MAX, UINT32_MAX, INT32_MAX, INT64_MAX};
    return highest[type];
}

int64_t lowest_of(neap_type type)
{
    bool has_sign = type == NEAP_I8 || type == NEAP_I16 || type == NEAP_I32 || type == NEAP_I64;
    return has_sign ? -highest_of(type) - 1 : 0;
}

double epsilon_of(neap_type type)
{
    return type == NEAP_F64   ? DBL_EPSILON
           : type == NEAP_F32 ? FLT_EPSILON
           : type == NEAP_F16 ? 0x1p-10
                              : 0;
}

static long double nearest_half(long double x)
{
    if (fabsl(x) >= 65520) {
        return copysignl(INFINITY, x);
    }
    long double gap = fabsl(x) >= 0x1p-14 ? ldexpl(1, ilogbl(x) - 10) : 0x1p-24;
    return nearbyintl(x / gap) * gap;
}

static long double wrapped(uint64_t bits, neap_type type)
{
    if (type == NEAP_BOOL) {
        return bits != 0;
    }
    uint64_t lowest = (uint64_t)lowest_of(type);
    return (int64_t)(((bits - lowest) & ((uint64_t)highest_of(type) - lowest)) + lowest);
}

long double converted(long double x, neap_type from, neap_type to, cast_rule rule)
{
    if (neap_type_is_float(to)) {
        return to == NEAP_F64 ? (double)x : to == NEAP_F32 ? (float)x : nearest_half(x);
    }
    if (to == NEAP_BOOL) {
        return x != 0;
    }
    if (!neap_type_is_float(from) && rule != CAST_SATURATE) {
        return wrapped((uint64_t)(int64_t)x, to);
    }
    x = rule == CAST_NEAREST ? nearbyintl(x)
        : rule == CAST_DOWN  ? floorl(x)
        : rule == CAST_UP    ? ceill(x)
                             : x;
    return isnan(x) ? 0 : (int64_t)fminl(fmaxl(x, lowest_of(to)), highest_of(to));
}

static uint64_t integer_power(int64_t base, int64_t exponent)
{
    if (exponent < 0) {
        return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    }
    uint64_t root = exponent > 1 ? integer_power(base, exponent / 2) : 1;
    return root * root * (exponent % 2 ? (uint64_t)base : 1);
}

static uint64_t integer_map(map_rule map, int64_t x, int64_t y)
{
    int64_t remainder = y == 0 || y == -1 ? 0 : x % y;
    bool overshot = remainder != 0 && (remainder < 0) != (y < 0);
    switch (map) {
    case MAP_add:
        return (uint64_t)x + (uint64_t)y;
    case MAP_sub:
        return (uint64_t)x - (uint64_t)y;
    case MAP_mul:
        return (uint64_t)x * (uint64_t)y;
    case MAP_floor_div:
        return y == 0 ? 0 : y == -1 ? 0 - (uint64_t)x : (uint64_t)(x / y - overshot);
    case MAP_mod:
        return overshot ? remainder + y : remainder;
    case MAP_pow:
        return integer_power(x, y);
    case MAP_bitwise_and:
    case MAP_logical_and:
        return x & y;
    case MAP_logical_or:
        return x | y;
    case MAP_bitwise_xor:
        return x ^ y;
    case MAP_logical_not:
        return !x;
    case MAP_neg:
        return 0 - (uint64_t)x;
    case MAP_abs:
        return x < 0 ? 0 - (uint64_t)x : (uint64_t)x;
    default:
        return x;
    }
}

/* A double has so many more bits that rounding its result again changes nothing. */
static double float_map(map_rule map, double x, double y, neap_type type)
{
    double remainder = map == MAP_mod ? fmod(x, y) : 0;
    switch (map) {
    case MAP_add:
        return x + y;
    case MAP_sub:
        return x - y;
    case MAP_mul:
        return x * y;
    case MAP_div:
        return x / y;
    case MAP_floor_div:
        return floor((double)converted(x / y, NEAP_F64, type, CAST_ZERO));
    case MAP_mod:
        return remainder != 0 && (remainder < 0) != (y < 0) ? remainder + y : remainder;
    case MAP_neg:
        return -x;
    case MAP_abs:
        return fabs(x);
    case MAP_floor:
        return floor(x);
    case MAP_round:
        return nearbyint(x);
    default:
        return sqrt(x);
    }
}

static long double approximated_map(map_rule map, long double x, long double y)
{
    switch (map) {
    case MAP_pow:
        return powl(x, y);
    case MAP_exp:
        return expl(x);
    case MAP_log:
        return logl(x);
    case MAP_tanh:
        return tanhl(x);
    case MAP_sigmoid:
        return 1 / (1 + expl(-x));
    case MAP_sin:
        return sinl(x);
    default:
        return erfl(x);
    }
}

long double extreme_of(long double x, long double y, bool largest)
{
    if (isnan(x) || isnan(y)) {
        return NAN;
    }
    bool x_is_lower = x < y || (x == y && signbit(x));
    return x_is_lower == largest ? y : x;
}

static expectation expect_arithmetic(map_rule map, neap_type type, long double x, long double y)
{
    if (!neap_type_is_float(type)) {
        return (expectation){wrapped(integer_map(map, (int64_t)x, (int64_t)y), type)};
    }
    if (map == MAP_pow || map >= MAP_exp) {
        long double value = approximated_map(map, x, y);
        long double size = value == 0 ? 0 : fmaxl(fabsl(value), DBL_TRUE_MIN);
        return (expectation){value, (type == NEAP_F16 ? 1 : 4) * epsilon_of(type) * size,
                             map == MAP_pow};
    }
    long double value =
        converted(float_map(map, (double)x, (double)y, type), NEAP_F64, type, CAST_ZERO);
    bool inexact = map == MAP_mul ? fma((double)x, (double)y, (double)-value) != 0
                                  : fma((double)value, (double)y, (double)-x) != 0;
    bool underflowed = fabsl(value) < FLT_MIN && x != 0 && y != 0;
    return (expectation){value, 0, is_scaling(map) && (inexact || underflowed)};
}

expectation expect_map(const case_node *node, const long double *operands)
{
    long double v[MOST_OPERANDS] = {0};
    for (int i = 0; i < node->operand_count; i++) {
        v[i] = converted(operands[i], node->operands[i]->spec.type, node->common, CAST_ZERO);
    }
    switch (node->map) {
    case MAP_lt:
        return (expectation){v[0] < v[1]};
    case MAP_le:
        return (expectation){v[0] <= v[1]};
    case MAP_gt:
        return (expectation){v[0] > v[1]};
    case MAP_eq:
        return (expectation){v[0] == v[1]};
    case MAP_ne:
        return (expectation){v[0] != v[1]};
    case MAP_min:
    case MAP_max:
    case MAP_relu:
        return (expectation){extreme_of(v[0], v[1], node->map != MAP_min)};
    case MAP_cast:
        return (expectation){converted(v[0], node->common, node->spec.type, node->cast)};
    case MAP_where:
        return (expectation){operands[0] != 0 ? v[1] : v[2]};
    default:
        return expect_arithmetic(node->map, node->common, v[0], v[1]);
    }
}
