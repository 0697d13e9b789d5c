/* Dinic's maximum flow. A node's cost drains flow at any level, so one pass serves a long chain. */
#include "compile/cut.h"

#include "base/checked.h"
#include <string.h>

enum { MOST_PASSES = 256 };

np_cut np_cut_begin(np_region *region, int count)
{
    np_cut cut = {region, count, NP_NEW(region, int64_t, count), NP_NEW(region, int, count),
                  .levels = NP_NEW(region, int, count)};
    np_cut_link(&cut, 0, 0, 0); /* so that no real edge is number 0 */
    cut.first[0] = 0;
    return cut;
}

static void add_edge(np_cut *cut, int from, int to, int64_t room)
{
    NP_PUSH(cut->region, &cut->edges, (np_cut_edge){to, cut->first[from], room});
    cut->first[from] = (int)cut->edges.count - 1;
}

void np_cut_link(np_cut *cut, int from, int to, int64_t cost)
{
    add_edge(cut, from, to, cost);
    add_edge(cut, to, from, 0);
}

/* Numbers from 1 the nodes that flow can still reach, and says whether one of them would take it.
 */
static bool find_levels(np_cut *cut, int *queue)
{
    bool drains = false;
    memset(cut->levels, 0, (size_t)cut->count * sizeof(int));
    cut->levels[queue[0] = 0] = 1;
    for (int at = 0, end = 1; at < end; at++) {
        const int node = queue[at];
        drains |= cut->near_costs[node] > 0;
        for (int i = cut->first[node]; i; i = cut->edges.items[i].next) {
            const np_cut_edge *edge = &cut->edges.items[i];
            if (edge->room > 0 && cut->levels[edge->to] == 0) {
                cut->levels[queue[end++] = edge->to] = cut->levels[node] + 1;
            }
        }
    }
    return drains;
}

typedef struct visit {
    int node;
    int64_t offered, left;
} visit;

static visit arrive(np_cut *cut, int node, int64_t offered)
{
    const int64_t drained = np_least(offered, cut->near_costs[node]);
    cut->near_costs[node] -= drained;
    return (visit){node, offered, offered - drained};
}

static void push_flow(np_cut *cut, int *next, visit *path)
{
    np_cut_edge *edges = cut->edges.items;
    memcpy(next, cut->first, (size_t)cut->count * sizeof(int));
    path[0] = arrive(cut, 0, NP_UNCUTTABLE);
    for (visit *v = path;;) {
        int *i = &next[v->node];
        if (v->left > 0 && *i) {
            if (edges[*i].room > 0 && cut->levels[edges[*i].to] == cut->levels[v->node] + 1) {
                v[1] = arrive(cut, edges[*i].to, np_least(v->left, edges[*i].room));
                v++;
            } else {
                *i = edges[*i].next;
            }
            continue;
        }
        if (v == path) {
            return;
        }
        const visit done = *v--;
        i = &next[v->node];
        edges[*i].room -= done.offered - done.left;
        edges[*i ^ 1].room += done.offered - done.left;
        v->left -= done.offered - done.left;
        *i = done.left > 0 ? edges[*i].next : *i;
    }
}

void np_cut_solve(np_cut *cut)
{
    int *scratch = NP_NEW(cut->region, int, cut->count);
    visit *path = NP_NEW(cut->region, visit, cut->count);
    for (int pass = 0; find_levels(cut, scratch) && pass < MOST_PASSES; pass++) {
        np_check_time(cut->region->trap);
        push_flow(cut, scratch, path);
    }
}
