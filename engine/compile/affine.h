/* Strided walks with every size a number, and how they compose. */
#ifndef NP_COMPILE_AFFINE_H
#define NP_COMPILE_AFFINE_H

#include "runtime/stage.h"

typedef struct np_domain {
    int rank;
    int64_t extents[NP_MAX_LOOPS];
} np_domain;

/* Point p of a domain is at offset + p[0] * strides[0] + ... Strides past the rank are 0. */
typedef struct np_affine {
    int64_t offset;
    int64_t strides[NP_MAX_LOOPS];
} np_affine;

/* A domain's axis as two: its extent over `inner`, and `inner`. */
typedef struct np_split {
    int axis;
    int64_t inner; /* 0 for none */
} np_split;

np_domain np_domain_of(const np_value *value);
int64_t np_domain_count(const np_domain *domain);
int64_t np_value_count(const np_value *value);

/* Whether it needs no computing: an input, a param or a constant. */
bool np_is_leaf(const np_value *value);

np_affine np_affine_dense(const np_domain *domain);
np_affine np_affine_of_view(const np_value *view);

/* `walk` visits row-major elements of something with the shape `shape`, which `inner` lays out in
 * turn. Gives the one walk that does both, if there is one. If not, `split` (unless NULL) may say
 * how to divide `domain` to get closer. */
bool np_compose(const np_domain *domain, const np_affine *walk, const np_domain *shape,
                const np_affine *inner, np_affine *both, np_split *split);

void np_affine_split(np_affine *walk, np_split split);

/* Whether the view only reorders the axes of a row-major layout. `order` then lists the view's axes
 * from the outermost in memory to the innermost. */
bool np_is_permutation(const np_value *view, int *order);

#endif
