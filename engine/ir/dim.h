/* Dimensions: numbers, or interned expressions over named sizes. Two expressions that expand to the
 * same polynomial are the same np_dim. While a graph is built its named sizes are symbols; in a
 * plan they are numbers, unless the plan is for a range (see dim_range.h). */
#ifndef NP_IR_DIM_H
#define NP_IR_DIM_H

#include "base/table.h"
#include "base/text.h"

typedef struct np_builder np_builder;

/* Numbers lie within +-NP_DIM_LIMIT. */
#define NP_DIM_LIMIT (INT64_C(1) << 62)

/* The codes from here index the builder's expressions. No other word among a primitive's details
 * looks like one: as a float of either width, it is a NaN that nothing makes. */
#define NP_FIRST_EXPRESSION INT64_C(0x7ff5a3c900000000)

#define NP_MOST_ELEMENTS (INT64_C(1) << 56)

typedef struct np_dim {
    int64_t code;
} np_dim;

typedef struct np_shape {
    int rank;
    np_dim dims[NEAP_MAX_RANK];
} np_shape;

typedef struct np_dim_bounds {
    int64_t low, high;
} np_dim_bounds;

typedef enum np_doubt_kind {
    NP_DOUBT_NONE,
    NP_DOUBT_CUT, /* the symbol's range, below `at` */
    NP_DOUBT_TIE  /* the symbol to the earlier one `at` */
} np_doubt_kind;

typedef struct np_doubt {
    np_doubt_kind kind;
    int symbol;
    int64_t at;
} np_doubt;

/* Begin with {.region = region}. */
typedef struct np_dim_table {
    np_region *region;
    np_table interned;
    NP_LIST(struct np_dim_polynomial *) polynomials;
    NP_LIST(struct np_dim_atom *) atoms;
    bool is_ranged;
    np_doubt doubt;
} np_dim_table;

/* Saturates, so INT64_MAX still means "to the end". */
static inline np_dim np_dim_of(int64_t n)
{
    return (np_dim){n > NP_DIM_LIMIT ? NP_DIM_LIMIT : n < -NP_DIM_LIMIT ? -NP_DIM_LIMIT : n};
}

static inline bool np_dim_is_number(np_dim d)
{
    return d.code <= NP_DIM_LIMIT;
}

/* Whether `d` is certainly `n`. */
static inline bool np_dim_is(np_dim d, int64_t n)
{
    return d.code == n;
}

/* Whether they are the same expression. */
static inline bool np_dim_same(np_dim x, np_dim y)
{
    return x.code == y.code;
}

/* The same name gives the same symbol. NULL gives a new one each time. */
np_dim np_dim_symbol(np_builder *b, const char *name, np_dim_bounds bounds);

/* A number beyond the limit fails, and so does a divisor of 0. Division floors. */
np_dim np_dim_add(np_builder *b, np_dim x, np_dim y);
np_dim np_dim_sub(np_builder *b, np_dim x, np_dim y);
np_dim np_dim_mul(np_builder *b, np_dim x, np_dim y);
np_dim np_dim_div(np_builder *b, np_dim x, np_dim y);
np_dim np_dim_min(np_builder *b, np_dim x, np_dim y);
np_dim np_dim_max(np_builder *b, np_dim x, np_dim y);

/* Gives q, and r with x = q * y + r. Numbers divide as in C, and expressions as polynomials. */
np_dim np_dim_divide_terms(np_builder *b, np_dim x, np_dim y, np_dim *r);

/* Of d, and of y - x. */
np_dim_bounds np_dim_range(const np_builder *b, np_dim d);
np_dim_bounds np_dim_gap(np_builder *b, np_dim x, np_dim y);

/* These three defer the node (see np_defer) when the answer depends on a symbol. */
int64_t np_dim_fixed(np_builder *b, np_dim d);
bool np_dim_equal(np_builder *b, np_dim x, np_dim y);
bool np_dim_less(np_builder *b, np_dim x, np_dim y);

/* For checks: true only if it holds whatever the symbols are. The plan checks again. In
 * one for a range these five all answer for certain, or have the range divided. */
bool np_dim_surely_differ(np_builder *b, np_dim x, np_dim y);
bool np_dim_surely_less(np_builder *b, np_dim x, np_dim y);

/* "H*W+1" and "[H, W, 3]", for messages. The text lives in the builder's region. */
const char *np_dim_text(np_builder *b, np_dim d);
const char *np_shape_text(np_builder *b, const np_shape *shape);

/* The product of the axes from `first` up to `end`, and of all of them. */
np_dim np_shape_span(np_builder *b, const np_shape *shape, int first, int end);
np_dim np_shape_count(np_builder *b, const np_shape *shape);

np_shape np_shape_of(np_builder *b, int rank, const int64_t *sizes);

/* Fails past the largest rank, and for a negative size. */
void np_shape_append(np_builder *b, np_shape *shape, np_dim size);

/* Whether they are the same expressions. */
bool np_shape_same(const np_shape *x, const np_shape *y);

/* NumPy's rule. Fails if they do not fit. */
np_shape np_shape_broadcast(np_builder *b, const np_shape *x, const np_shape *y);

/* The strides of a row-major layout, in elements. */
void np_shape_strides(np_builder *b, const np_shape *shape, np_dim *strides);

#endif
