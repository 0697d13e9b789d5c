/* Our own f64 maths, with the same bits on every machine: nk_exp(), nk_log(), nk_sin() and so on.
 * Weights, windows and twiddles come from these, never from libm. */
#ifndef NK_SCALAR_MATHS_H
#define NK_SCALAR_MATHS_H

#include "kernels/opcodes.h"

#define NK_PI 3.14159265358979323846

#define NK_DECLARE(opcode, name, operands) double nk_##name(double x);
NK_UNARY_MATHS(NK_DECLARE)
#undef NK_DECLARE

double nk_pow(double x, double y);
double nk_atan2(double y, double x);

/* The sine and cosine of 2 pi numerator / denominator, exact at the quarter turns. */
void nk_turn(long long numerator, long long denominator, double *sine, double *cosine);

#endif
