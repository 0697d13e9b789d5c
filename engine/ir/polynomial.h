/* How a dimension expression is stored. Private to the dim*.c files. */
#ifndef NP_IR_POLYNOMIAL_H
#define NP_IR_POLYNOMIAL_H

#include "ir/builder.h"

enum { MAX_FACTORS = 8, MAX_TERMS = 16, MAX_DEPTH = 12 };

typedef enum atom_kind { ATOM_SYMBOL, ATOM_DIV, ATOM_MIN, ATOM_MAX } atom_kind;

/* What a polynomial cannot see into. */
typedef struct np_dim_atom {
    atom_kind kind;
    int32_t number; /* from 1, so that 0 can end a term's factors */
    int depth;
    const char *name;
    np_dim x, y;
    np_dim_bounds bounds;
} atom;

typedef struct term {
    int64_t coefficient;
    int32_t factors[MAX_FACTORS]; /* atoms, descending */
} term;

/* Terms are sorted by their factors, so equal polynomials have equal bytes. */
typedef struct np_dim_polynomial {
    int count;
    term terms[MAX_TERMS];
    np_dim self;
    np_dim_bounds bounds;
    int depth;
    uint32_t symbols; /* in a plan for a range, a bit for each that it depends on */
} polynomial;

np_dim_bounds np_polynomial_bounds(const np_builder *b, const polynomial *p);

static inline const polynomial *polynomial_of(const np_builder *b, np_dim d)
{
    return b->dims->polynomials.items[d.code - NP_FIRST_EXPRESSION];
}

static inline const atom *atom_of(const np_builder *b, int32_t number)
{
    return b->dims->atoms.items[number - 1];
}

static inline int64_t saturated_sum(int64_t x, int64_t y)
{
    int64_t sum;
    return np_dim_of(NP_ADD_FITS(x, y, &sum) ? sum : x).code;
}

static inline int64_t saturated_product(int64_t x, int64_t y)
{
    int64_t product;
    if (NP_MUL_FITS(x, y, &product)) {
        return np_dim_of(product).code;
    }
    return (x < 0) == (y < 0) ? NP_DIM_LIMIT : -NP_DIM_LIMIT;
}

#endif
