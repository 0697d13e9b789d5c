/* Arguments that reach the hard parts of each approximated function. */
#ifndef TESTS_SUPPORT_MATHS_SAMPLES_H
#define TESTS_SUPPORT_MATHS_SAMPLES_H

#include "kernels/opcodes.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct maths_sample {
    double a, b;
} maths_sample;

/* With `single`, both are floats. */
maths_sample random_maths_sample(uint64_t *seed, nk_opcode opcode, bool single);

#endif
