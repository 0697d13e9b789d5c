/* The builder that operations lower into. Its functions check their arguments and raise on the
 * builder's trap, so a lowering has no error handling of its own and never sees NULL.
 *
 * A lowering is also its operation's shape rule. It runs once when the node is added, on symbolic
 * sizes, to find the results' types and shapes and to report mistakes at the user's line; and again
 * for each plan, on numbers. */
#ifndef NP_IR_BUILDER_H
#define NP_IR_BUILDER_H

#include "base/checked.h"
#include "base/element.h"
#include "ir/value.h"

struct np_builder {
    np_trap *trap;
    np_region *region; /* holds the values, and is free for a lowering's own memory */
    np_dim_table *dims;
    const np_origin *origin; /* the node being lowered */
    NP_LIST(np_value *) values;
    bool deferred;

    /* Computes a value's row-major elements. NULL while a graph is built. */
    const void *(*evaluate)(np_builder *b, np_value *value);
    void *planner;
};

/* Raises at the node's place, with the operation's name in front. */
_Noreturn void np_fail(np_builder *b, neap_status code, const char *format, ...) NEAP_PRINTF(3, 4);

/* Gives up on a node whose results cannot be known before there is a plan. Not an error. */
_Noreturn void np_defer(np_builder *b);

/* Adds a primitive, and copies both arrays. Equal `details` bytes must mean equal work, so details
 * hold no pointers and no uninitialised padding: tables go in as constant operands. */
np_value *np_emit(np_builder *b, np_primitive kind, neap_type type, const np_shape *shape,
                  np_value *const *operands, int operand_count, const void *details,
                  size_t details_size);

/* "f32[H, W, 3]", for messages. */
const char *np_value_text(np_builder *b, const np_value *x);

/* Counts a negative axis from the end, and fails if there is no such axis. */
int np_axis_of(np_builder *b, int64_t axis, int rank);

/* Fails unless the rank is within the bounds. `what` names the operand. */
void np_expect_rank(np_builder *b, const np_value *x, const char *what, int least, int most);

/* The row-major elements of a value that decides a shape or an attribute. The plan is then tied to
 * the params and small inputs that it came from. Defers unless it is a constant or there is a plan.
 */
const void *np_known(np_builder *b, np_value *x);

/* The elements of an integer value, or of a float value that holds whole numbers. They stay
 * symbolic where they follow from shapes, and otherwise come from np_known(). */
const np_dim *np_known_dims(np_builder *b, np_value *x);

#endif
