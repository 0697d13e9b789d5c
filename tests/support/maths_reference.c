#include "support/maths_reference.h"

#include "kernels/maths.h"

#include <float.h>
#include <math.h>

#define decay exp
#define decayl expl

double maths_argument(nk_opcode opcode, double x)
{
    return opcode == NK_DECAY ? -fabs(x) : x;
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static long double sigmoidl(long double x)
{
    return 1 / (1 + expl(-x));
}

#define ARGUMENTS_1 ((void)b, a)
#define ARGUMENTS_2 a, b

#define DEFINE(opcode, name, operands)                              \
    static double name##_for_f32(double a, double b)                \
    {                                                               \
        return name(ARGUMENTS_##operands);                          \
    }                                                               \
    static long double name##_for_f64(long double a, long double b) \
    {                                                               \
        return name##l(ARGUMENTS_##operands);                       \
    }
NK_ALL_MATHS(DEFINE)

#define ENTRY(opcode, name, operands) {NK_##opcode, name##_for_f32, name##_for_f64},
const maths_reference maths_references[] = {NK_ALL_MATHS(ENTRY)};
const int maths_reference_count = sizeof maths_references / sizeof *maths_references;

#define DEFINE_ERROR(name, narrow, wide, suffix, LIMITS)                                     \
    double name(narrow got, wide exact)                                                      \
    {                                                                                        \
        if (isnan(got) || isnan(exact)) {                                                    \
            return isnan(got) && isnan(exact) ? 0 : INFINITY;                                \
        }                                                                                    \
        if (!signbit(got) != !signbit(exact)) {                                              \
            return INFINITY;                                                                 \
        }                                                                                    \
        wide past_largest = ldexp##suffix(1, LIMITS##_MAX_EXP);                              \
        wide size = fmin##suffix(fabs##suffix(exact), past_largest);                         \
        wide gap = fabs##suffix(fmin##suffix(fabs##suffix((wide)got), past_largest) - size); \
        int exponent =                                                                       \
            ilogb##suffix(fmax##suffix(fmin##suffix(size, LIMITS##_MAX), LIMITS##_MIN));     \
        return (double)ldexp##suffix(gap, LIMITS##_MANT_DIG - 1 - exponent);                 \
    }
DEFINE_ERROR(f32_error, float, double, , FLT)
DEFINE_ERROR(f64_error, double, long double, l, DBL)
