/* State that an operation keeps from run to run. Its descriptor must set `keeps_state`.
 *
 * It begins as zeros, and is replaced only by a run that succeeds. It is known by its node and by
 * the order of these calls in the lowering, and carries over between all plans that give it the
 * same type and shape; with another shape it begins again. The shape cannot follow a range. */
#ifndef NP_IR_STATE_H
#define NP_IR_STATE_H

#include "ir/builder.h"

/* The value that the last run left. Either np_update() gives its successor, or one primitive takes
 * it as an operand, with no view between, and writes all of np_sink_next_state(). If neither
 * happens, as when that primitive's result is empty, it stays as it is. */
np_value *np_state(np_builder *b, neap_type type, const np_shape *shape);

/* The last shape->dims[0] rows that were appended, the oldest first. It is an ordinary value, and a
 * run pays only for the rows that it reads and appends. */
np_value *np_history(np_builder *b, neap_type type, const np_shape *shape);

/* `next` has the state's type and shape. For a history it holds the rows to append, however many.
 */
void np_update(np_builder *b, const np_value *state, np_value *next);

/* State that is not an operation's, and so may begin as `initial`, repeated to fill the shape. */
np_value *np_declared_state(np_builder *b, const neap_tensor *initial, const np_shape *shape);

/* Fills `bytes` with copies of a piece, whose length divides them. */
void np_repeat_bytes(char *to, size_t bytes, const void *piece, size_t piece_bytes);

#endif
