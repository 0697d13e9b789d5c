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

/* A node that keeps state: a declared state, or an operation. */
typedef struct np_keeper {
    size_t index; /* among its graph's */
    const struct np_node *node;
    const char *key; /* a state's name, or "OPERATION:DIGEST:N" for the Nth with those two */
    size_t ordinal;  /* among the graph's nodes of this operation */
} np_keeper;

/* See ir/state.h. */
typedef struct np_state_use {
    const np_keeper *keeper;
    int part;
    bool is_history;
    neap_spec spec;
    const void *initial;
    size_t initial_bytes;
    np_value *next;
} np_state_use;

/* Of a graph that was planned to run inside a step. */
typedef struct np_inner_facts {
    const neap_spec *outputs;
    size_t state_bytes; /* the sum of np_state_size() over the plan's states */
    int64_t latency;
} np_inner_facts;

struct neap_graph;

struct np_builder {
    np_trap *trap;
    np_region *region; /* holds the values, and is free for a lowering's own memory */
    np_dim_table *dims;
    const np_origin *origin; /* the node being lowered */
    NP_LIST(np_value *) values;
    bool deferred;
    bool admits_empty; /* a range need not be cut where a size turns 0 */

    /* Computes a value's row-major elements. NULL while a graph is built. */
    const void *(*evaluate)(np_builder *b, np_value *value);
    void *planner;

    const np_keeper *keeper; /* of the node being lowered, if it keeps state */
    NP_LIST(np_state_use) states;

    /* A lowering sets this to the frames by which its results lag its operands. */
    int64_t latency;

    /* Plans another graph for one thread, with its params at their initial values, and fills
     * `inner`. The plan has its own arena, and lives as long as the one being made. NULL while a
     * graph is built. */
    struct np_plan *(*plan_inner)(np_builder *b, const struct neap_graph *graph,
                                  const neap_spec *inputs);
    np_inner_facts inner;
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

/* An expression in its shape or details, or else a number. */
np_dim np_ranged_part(const np_builder *b, const np_value *x);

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
