/* The approximated functions over arrays. */
#ifndef NK_MATHS_H
#define NK_MATHS_H

#include "kernels/opcodes.h"

#include <stdint.h>

/* Filled for NK_UNARY_MATHS, NK_POW and NK_ATAN2, and NULL elsewhere. Any count and alignment will
 * do, `out` may be `a` or `b`, and the unary functions ignore `b`. */
typedef struct nk_maths {
    void (*f32[NK_OPCODE_COUNT])(float *out, const float *a, const float *b, int64_t count);
    void (*f64[NK_OPCODE_COUNT])(double *out, const double *a, const double *b, int64_t count);
} nk_maths;

#endif
