#include "support/maths_samples.h"

#include "support/test.h"

#include <math.h>

static double signed_unit(uint64_t *seed)
{
    return 2 * random_unit(seed) - 1;
}

static double scaled(uint64_t *seed, int least, int most)
{
    double significand = signed_unit(seed);
    return ldexp(significand, (int)random_between(seed, least, most));
}

static double random_argument(uint64_t *seed, bool single)
{
    double x;
    switch (random_between(seed, 0, 5)) {
    case 0:
        x = single ? scaled(seed, -149, 128) : scaled(seed, -1074, 1024);
        break;
    case 1:
        x = 1 + scaled(seed, single ? -24 : -53, 0);
        break;
    case 2:
        x = round(scaled(seed, 1, 24)) * acos(0);
        break;
    case 3:
        x = scaled(seed, -30, 30);
        break;
    default:
        x = scaled(seed, -1, single ? 7 : 10);
    }
    return single ? (float)x : x;
}

/* Aims at every size of result, since the error grows with its exponent. */
static double random_power(uint64_t *seed, double base, bool single)
{
    double power = signed_unit(seed) * (single ? 152 : 1080) / log2(fabs(base));
    power = base < 0 ? round(power) : power;
    return single ? (float)power : power;
}

maths_sample random_maths_sample(uint64_t *seed, nk_opcode opcode, bool single)
{
    double a = random_argument(seed, single);
    if (opcode == NK_POW && random_between(seed, 0, 3) > 0) {
        return (maths_sample){a, random_power(seed, a, single)};
    }
    return (maths_sample){a, random_argument(seed, single)};
}
