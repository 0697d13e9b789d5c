/* The approximated functions over arrays. */
#ifndef NK_MATHS_H
#define NK_MATHS_H

#include "kernels/opcodes.h"

#include <stdint.h>

#define NK_ALL_MATHS(X) NK_UNARY_MATHS(X) X(POW, pow, 2) X(ATAN2, atan2, 2)

/* Filled for NK_ALL_MATHS, and NULL elsewhere. Any count and alignment will do, `out` may be `a` or
 * `b`, and the unary functions ignore `b`. */
typedef struct nk_maths {
    void (*f32[NK_OPCODE_COUNT])(float *out, const float *a, const float *b, int64_t count);
    void (*f64[NK_OPCODE_COUNT])(double *out, const double *a, const double *b, int64_t count);
} nk_maths;

#endif
