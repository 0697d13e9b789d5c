#include "backends/cpu/jit/graph.h"

#include <string.h>

int np_jit_add_node(np_jit_graph *g, const np_jit_node *node)
{
    if (g->nodes.count == g->nodes.capacity) {
        NP_RESERVE(g->sink->work, &g->nodes);
    }
    np_jit_node *added = &g->nodes.items[g->nodes.count];
    *added = *node;
    added->bytes = node->bytes ? node->bytes : 4 * g->lanes;
    if (node->op > NP_X86_CONSTANT && added->level == NP_JIT_NEVER) {
        added->level = NP_JIT_EACH_ROW;
    }
    for (int k = 0; k < 3; k++) {
        np_jit_level level = g->nodes.items[node->operands[k]].level;
        added->level = level > added->level ? level : added->level;
    }
    if (node->masked && added[-1].level > added->level) {
        added->level = added[-1].level;
    }
    return (int)g->nodes.count++;
}

int np_jit_constant(np_jit_graph *g, const void *pattern, int count)
{
    int32_t lanes[NP_JIT_MOST_LANES] = {0};
    for (int i = 0; i < g->lanes; i++) {
        memcpy(&lanes[i], (const char *)pattern + 4 * (i & (count - 1)), 4);
    }
    size_t bytes = 4 * (size_t)g->lanes;
    for (size_t i = 0; i < g->constants.count; i++) {
        const int32_t *known = g->pool.items + i * (size_t)g->lanes;
        if (known[0] == lanes[0] && memcmp(known, lanes, bytes) == 0) {
            return g->constants.items[i];
        }
    }
    int node = NP_NODE(g, NP_X86_CONSTANT, .offset = (int)(4 * g->pool.count));
    NP_PUSH(g->sink->work, &g->constants, node);
    for (int i = 0; i < g->lanes; i++) {
        NP_PUSH(g->sink->work, &g->pool, lanes[i]);
    }
    return node;
}

int np_jit_splat(np_jit_graph *g, int32_t bits)
{
    return np_jit_constant(g, &bits, 1);
}
