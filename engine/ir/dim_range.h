/* Dimensions in a plan for a range of shapes. Its ranged sizes stay symbols with bounds, and every
 * question about them must have one answer throughout. Where it has not, the plan is given up, and
 * the table's `doubt` says how to divide the range so that it may. */
#ifndef NP_IR_DIM_RANGE_H
#define NP_IR_DIM_RANGE_H

#include "ir/dim.h"

#define NP_MAX_RANGED 16

/* `sizes` has a number for each symbol, in the order of their making. */
int64_t np_dim_value(const np_dim_table *table, np_dim d, const int64_t *sizes);

/* With every symbol at its upper bound. */
int64_t np_dim_at_most(const np_builder *b, np_dim d);

/* Whether d > 0. */
bool np_dim_decide(np_builder *b, np_dim d);

/* The same where either answer is safe, so that it gives the one at the upper bounds if no single
 * cut of the range would settle it. */
bool np_dim_decide_loosely(np_builder *b, np_dim d);

/* The one number that it is. */
int64_t np_dim_settle(np_builder *b, np_dim d);

/* Gives up if the two are one multiple of different symbols, and asks for those to be tied. */
void np_dim_tie(np_builder *b, np_dim x, np_dim y);

/* Whether a word among a primitive's details is an expression. */
static inline bool np_is_expression(const np_dim_table *table, int64_t word)
{
    return word >= NP_FIRST_EXPRESSION &&
           word < NP_FIRST_EXPRESSION + (int64_t)table->polynomials.count;
}

/* The first expression among these bytes, or the number 0. */
np_dim np_first_expression(const np_dim_table *table, const void *details, size_t bytes);

#endif
