/* Which of a nest's loops a map's code should walk itself. */
#ifndef NP_BACKENDS_CPU_LOOP_ORDER_H
#define NP_BACKENDS_CPU_LOOP_ORDER_H

#include "runtime/backend.h"

typedef struct np_loop_order {
    int rows, columns;
} np_loop_order;

/* The last two loops, unless others are clearly faster. The loops within the outer of the two then
 * have at most `most_within` iterations. */
np_loop_order np_choose_loops(const np_loop_nest *nest, int64_t most_within);

/* The same work with those two loops last, and the others in their order. */
np_loop_nest np_reorder_loops(np_region *region, const np_loop_nest *nest, np_loop_order order);

#endif
