/* How a lowering reads its arguments, by name, and hands over its results. An argument that was
 * left out gives its default. Any attribute may have been given as a value, so reading one can
 * defer the node or tie the plan to a param. */
#ifndef NP_GRAPH_CALL_H
#define NP_GRAPH_CALL_H

#include "graph/descriptor.h"

struct np_call {
    np_builder *builder;
    const np_op *op;
    const neap_arg *args; /* one per parameter */
    np_value *(*resolve)(np_call *call, const neap_value *value);
    void *resolver;
    NP_LIST(np_value *) results;
    size_t promised;
};

typedef struct np_value_list {
    np_value **items;
    int count;
} np_value_list;

typedef struct np_dim_list {
    const np_dim *items;
    int count;
} np_dim_list;

typedef struct np_int_list {
    const int64_t *items;
    int count;
} np_int_list;

typedef struct np_float_list {
    const double *items;
    int count;
} np_float_list;

/* Whether the user gave it. */
bool np_given(const np_call *call, const char *name);

/* As it was bound, or the default. */
neap_arg np_argument(np_call *call, const char *name);

/* NULL if it was left out and has no default. */
np_value *np_operand(np_call *call, const char *name);

/* At least one. The array is the caller's to change. */
np_value_list np_operands(np_call *call, const char *name);

/* An optional attribute that was left out gives 0, an empty list, NEAP_NO_TYPE or NULL. */
bool np_bool(np_call *call, const char *name);
int64_t np_int(np_call *call, const char *name);
double np_float(np_call *call, const char *name);
np_int_list np_ints(np_call *call, const char *name);
np_float_list np_floats(np_call *call, const char *name);
neap_type np_type(np_call *call, const char *name);

/* Also the notation in a slice attribute, or NULL if that holds integers. */
const char *np_text_of(np_call *call, const char *name);

/* Positions among the descriptor's choices. */
int np_choice(np_call *call, const char *name);
np_int_list np_choices(np_call *call, const char *name);

/* Integer attributes that are sizes, and so may stay symbolic. */
np_dim np_size_of(np_call *call, const char *name);
np_dim_list np_sizes_of(np_call *call, const char *name);

/* The same list as a shape. A negative size fails. */
np_shape np_shape_from(np_call *call, const char *name);

/* An axis of a value of this rank, and a set of them as bits. A repeated axis fails. */
int np_axis(np_call *call, const char *name, int rank);
unsigned np_axes(np_call *call, const char *name, int rank);

/* Adds the next result. Yield every result that the descriptor names: unused ones cost nothing. */
void np_yield(np_call *call, np_value *result);

/* An operation with any number of results says how many before anything that may defer it. */
void np_promise(np_call *call, int64_t count);

#endif
