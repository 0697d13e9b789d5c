/* The cheapest way to divide nodes between two sides. */
#ifndef NP_COMPILE_CUT_H
#define NP_COMPILE_CUT_H

#include "base/region.h"

#define NP_UNCUTTABLE (INT64_C(1) << 62)

typedef struct np_cut_edge {
    int to, next; /* edges come in pairs, each the other's reverse; `next` is 0 after the last */
    int64_t room;
} np_cut_edge;

/* Node 0 is on the near side. The sum of all costs but NP_UNCUTTABLE must be less than that. */
typedef struct np_cut {
    np_region *region;
    int count;
    int64_t *near_costs; /* what each node costs if it is on the near side */
    int *first;
    NP_LIST(np_cut_edge) edges;
    int *levels;
} np_cut;

np_cut np_cut_begin(np_region *region, int count);

/* A cost that is paid if `from` is near and `to` is far. */
void np_cut_link(np_cut *cut, int from, int to, int64_t cost);

/* Ties go to the far side. In a rare, very tangled graph it settles for a good division. */
void np_cut_solve(np_cut *cut);

static inline bool np_cut_is_far(const np_cut *cut, int node)
{
    return cut->levels[node] == 0;
}

#endif
