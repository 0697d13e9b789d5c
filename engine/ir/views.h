/* Values that rearrange elements. Views cost nothing where their reader takes strides. */
#ifndef NP_IR_VIEWS_H
#define NP_IR_VIEWS_H

#include "ir/builder.h"

/* Any strided walk over x's row-major elements, which must stay among them. */
np_value *np_view(np_builder *b, np_value *x, const np_shape *shape, np_dim offset,
                  const np_dim *strides);

/* Whether a view with this shape takes neighbouring elements, from any offset. */
bool np_walks_in_order(np_builder *b, const np_shape *shape, const np_view_details *details);

/* Whether x is a view of all of its operand's elements, in their order. */
bool np_is_reshape(np_builder *b, const np_value *x);

/* Fails if the counts differ. */
np_value *np_reshape(np_builder *b, np_value *x, const np_shape *shape);

/* Axis i of the result is axis order[i] of x. Fails unless that is a permutation. */
np_value *np_transpose(np_builder *b, np_value *x, const int *order);

/* Moves one axis, and keeps the order of the others. */
np_value *np_move_axis(np_builder *b, np_value *x, int from, int to);

/* `count` elements along `axis`, from `start`, `step` apart. They must all exist. */
np_value *np_slice(np_builder *b, np_value *x, int axis, np_dim start, np_dim count, int64_t step);

/* One position along `axis`, without that axis. */
np_value *np_pick(np_builder *b, np_value *x, int axis, np_dim position);

/* Inserts an axis of size 1, which becomes `axis`. */
np_value *np_unsqueeze(np_builder *b, np_value *x, int axis);

/* Fails unless x broadcasts to exactly `shape`. */
np_value *np_broadcast(np_builder *b, np_value *x, const np_shape *shape);

/* The parts promote, and must agree on the other axes. Along a last axis of up to 4 it fuses with
 * the maps on both sides; otherwise the maps before it write straight into the result. */
np_value *np_concat(np_builder *b, np_value *const *parts, int count, int axis);

#endif
