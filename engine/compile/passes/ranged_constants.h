/* What follows from ranged sizes and constants alone. A plan for one shape folds it, so a plan for
 * a range must keep it out of the large loops, and rewrite around it in just the same way. */
#ifndef NP_COMPILE_PASSES_RANGED_CONSTANTS_H
#define NP_COMPILE_PASSES_RANGED_CONSTANTS_H

#include "compile/planner.h"

/* The pass: it sets `stands_for_constant`. */
void np_mark_ranged_constants(np_planner *planner, np_module *module);

/* An f32 quotient with the bits that contraction gives it when the divisor is a constant. It stays
 * as it is unless the divisor stands for one number. */
np_value *np_divide_by_ranged(np_builder *b, np_value *quotient);

#endif
