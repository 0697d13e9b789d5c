/* Strided walks, and how they compose. In a plan for a range, what cannot be shown for all of its
 * sizes counts as false. */
#ifndef NP_COMPILE_AFFINE_H
#define NP_COMPILE_AFFINE_H

#include "ir/builder.h"
#include "runtime/stage.h"

typedef struct np_domain {
    int rank;
    np_dim extents[NP_MAX_LOOPS];
} np_domain;

/* Point p of a domain is at offset + p[0] * strides[0] + ... Strides past the rank are 0. */
typedef struct np_affine {
    np_dim offset;
    np_dim strides[NP_MAX_LOOPS];
} np_affine;

/* A domain's axis as two. */
typedef struct np_split {
    int axis;
    np_dim outer, inner; /* 0 for none */
} np_split;

np_domain np_domain_of(const np_value *value);

/* Whether the domain has as many points as the value has elements. */
bool np_domain_matches(np_builder *b, const np_domain *domain, const np_value *value);

/* In a plan for a range, the most that it has. */
static inline int64_t np_value_count(const np_value *value)
{
    return value->most_elements;
}

static inline size_t np_value_bytes(const np_value *value)
{
    return (size_t)np_value_count(value) * neap_type_size(value->type);
}

static inline np_value *np_under_views(np_value *value)
{
    while (value->kind == NP_VIEW) {
        value = value->operands[0];
    }
    return value;
}

/* Whether it needs no computing: an input, a param, state, sizes or a constant. */
bool np_is_leaf(const np_value *value);

np_affine np_affine_dense(np_builder *b, const np_domain *domain);
np_affine np_affine_of_view(const np_value *view);

/* The least and the greatest position of a walk. False if a stride has no one sign. */
bool np_affine_reach(np_builder *b, const np_domain *domain, const np_affine *walk, np_dim *reach);

/* `walk` visits row-major elements of something with the shape `shape`, which `inner` lays out in
 * turn. Gives the one walk that does both, if there is one. If not, `split` (unless NULL) may say
 * how to divide `domain` to get closer. */
bool np_compose(np_builder *b, const np_domain *domain, const np_affine *walk,
                const np_domain *shape, const np_affine *inner, np_affine *both, np_split *split);

void np_affine_split(np_builder *b, np_affine *walk, np_split split);

/* Whether the view only reorders the axes of a row-major layout. `order` then lists the view's axes
 * from the outermost in memory to the innermost. */
bool np_is_permutation(np_builder *b, const np_value *view, int *order);

#endif
