/* Turns the operand `indices` into row-major positions, by the attribute `out_of_range`. */
#ifndef NP_OPS_POSITIONS_H
#define NP_OPS_POSITIONS_H

#include "ops/registry.h"

#define NP_OUT_OF_RANGE                                    \
    NP_CHOICE("out_of_range", "error|clamp|wrap", "error", \
              "What an index past either end does. Negative ones count from the end.")

/* Fails unless it holds integers. */
np_value *np_indices_operand(np_builder *b, np_call *call);

/* Indices as positions from 0 along an axis of this size. */
np_value *np_indices_within(np_builder *b, np_call *call, np_value *indices, np_dim size);

/* Each index stands for the element at its own coordinates, but for the one along `axis`. The
 * positions leave out x's axes before `first`, which is not past `axis`. */
np_value *np_element_positions(np_builder *b, np_call *call, const np_value *x, np_value *indices,
                               int axis, int first);

/* The last axis of the indices holds coordinates for x's axes from `first` on. The positions count
 * the blocks that those name, and `end` gets the first axis of a block. */
np_value *np_block_positions(np_builder *b, np_call *call, const np_value *x, np_value *indices,
                             int first, int *end);

#endif
