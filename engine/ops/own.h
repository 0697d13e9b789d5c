/* The host's own operations, which live in their context's catalogue. */
#ifndef NP_OPS_OWN_H
#define NP_OPS_OWN_H

#include "graph/counted_op.h"
#include "ir/callback.h"
#include "ops/registry.h"

typedef struct np_own_op {
    union {
        np_op op;
        np_counted_op counted;
    };
    neap_definition definition; /* its texts and parameters are copies */
    size_t result_count;
    np_region region;
} np_own_op;

/* NULL for a built-in one. */
static inline const np_own_op *np_op_as_own(const np_op *op)
{
    return op->owner ? (const np_own_op *)op : NULL;
}

/* All but the arguments and the operands. */
neap_call np_own_call(const np_own_op *own, const neap_site *site);

/* The lowering of one with `run`. */
void np_own_lower(np_builder *b, np_call *call);

/* np_op_add() for one with `build`. */
neap_status np_own_build(neap_graph *graph, const np_own_op *own, const neap_arg *args,
                         size_t count, const neap_site *site, neap_values *results,
                         neap_error *error);

#endif
