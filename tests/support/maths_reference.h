/* The C library's maths in a wider type, to judge Neap's own by. */
#ifndef TESTS_SUPPORT_MATHS_REFERENCE_H
#define TESTS_SUPPORT_MATHS_REFERENCE_H

#include "kernels/opcodes.h"

typedef struct maths_reference {
    nk_opcode opcode;
    double (*for_f32)(double a, double b);
    long double (*for_f64)(long double a, long double b);
} maths_reference;

/* One for each approximated opcode. */
extern const maths_reference maths_references[];
extern const int maths_reference_count;

/* x, or what stands for it where the opcode is not meant for x. */
double maths_argument(nk_opcode opcode, double x);

/* The error in units of the exact value's last place. It is infinite for a wrong sign, and for NaN
 * on one side only. Infinity counts as the power of two after the largest number. */
double f32_error(float got, double exact);
double f64_error(double got, long double exact);

#endif
