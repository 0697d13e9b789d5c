/* Quotients that share a divisor can share its reciprocal, and still be correctly rounded. */
#ifndef NP_JIT_DIVISION_H
#define NP_JIT_DIVISION_H

#include "backends/cpu/jit/function.h"

typedef struct np_jit_divisor {
    bool is_shared;
    int reciprocal; /* its node, once a quotient has needed it */
} np_jit_divisor;

/* One for each instruction. None is shared unless the loop would wait for the divider. */
np_jit_divisor *np_jit_find_divisors(const np_jit_graph *g, np_map_hints hints);

/* That of a quotient which shares it, or NULL. */
np_jit_divisor *np_jit_shared_divisor(np_jit_divisor *divisors, const np_instruction *instruction);

/* The node of x / y, where y is that divisor. */
int np_jit_share_division(np_jit_graph *g, np_jit_divisor *divisor, int x, int y);

/* The operands are the registers of x, y and the reciprocal. It overwrites `spare` and the masks.
 */
void np_jit_emit_quotient(np_jit_function *f, const np_jit_node *node, const int operands[3],
                          int result, int spare);

#endif
