#ifndef TESTS_EVEX_SEMANTICS_H
#define TESTS_EVEX_SEMANTICS_H

#include "support/avx512_shim.h"
#include <Zydis/Zydis.h>
#include <stdbool.h>

/* An instruction's operands in Intel's order, widened with zeros: d is the destination's old value,
 * and a and b are the sources. A mask register is in the low bits. */
typedef struct evex_operands {
    shim_vector d, a, b;
    int immediate;
    uint16_t mask;
} evex_operands;

/* The result before masking. False for an instruction or immediate that is not known. */
bool evex_compute(ZydisMnemonic mnemonic, const evex_operands *x, shim_vector *r);

#endif
