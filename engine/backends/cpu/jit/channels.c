/* The shuffles between interleaved 32-bit lanes and one vector for each channel. */
#include "backends/cpu/jit/graph.h"

#include <string.h>

/* AVX-512 picks from two vectors at a time. Lane i of the result is lane from[i] of them all. */
static int pick(np_jit_graph *g, const int *vectors, int count, const int *from)
{
    int result = vectors[0];
    for (int k = 1; k < count; k++) {
        int32_t order[NP_JIT_MOST_LANES];
        for (int i = 0; i < g->lanes; i++) {
            int lane = from[i] % g->lanes;
            order[i] = from[i] / g->lanes == k ? g->lanes + lane : k == 1 ? lane : i;
        }
        result = NP_NODE(g, NP_X86_PERMUTE_TWO,
                         {np_jit_constant(g, order, g->lanes), vectors[k], result});
    }
    return result;
}

static void shuffle_wide(np_jit_graph *g, int *vectors, int count, bool interleaves)
{
    int given[NP_MAX_CHANNELS];
    memcpy(given, vectors, (size_t)count * sizeof *vectors);
    for (int k = 0; k < count; k++) {
        int from[NP_JIT_MOST_LANES];
        for (int i = 0; i < g->lanes; i++) {
            int element = k * g->lanes + i;
            from[i] = interleaves ? element % count * g->lanes + element / count : i * count + k;
        }
        vectors[k] = pick(g, given, count, from);
    }
}

/* Among three vectors of 8, each lane has each channel once. So vector k takes from the given one
 * (lane + 2 k) % 3, in either direction, which blends alone can do. */
static void blend_three(np_jit_graph *g, int *vectors)
{
    const int given[3] = {vectors[0], vectors[1], vectors[2]};
    for (int k = 0; k < 3; k++) {
        int lanes_from[3] = {0};
        for (int lane = 0; lane < 8; lane++) {
            lanes_from[(lane + 2 * k) % 3] |= 1 << lane;
        }
        int two = NP_NODE(g, NP_X86_BLEND_BY_BITS, {given[0], given[1]}, lanes_from[1]);
        vectors[k] = NP_NODE(g, NP_X86_BLEND_BY_BITS, {two, given[2]}, lanes_from[2]);
    }
}

/* Between pixel i and lane (3 i + channel) % 8, where the blends have it. */
static void permute_three(np_jit_graph *g, int *vectors, bool interleaves)
{
    for (int c = 0; c < 3; c++) {
        int32_t order[8];
        for (int pixel = 0; pixel < 8; pixel++) {
            int lane = (3 * pixel + c) % 8;
            order[interleaves ? lane : pixel] = interleaves ? pixel : lane;
        }
        vectors[c] = NP_NODE(g, NP_X86_PERMUTE, {np_jit_constant(g, order, 8), vectors[c]});
    }
}

typedef struct shuffle {
    np_x86_op op;
    int immediate;
} shuffle;

static const shuffle halves[2] = {{NP_X86_SHUFFLE_HALVES, 0x20}, {NP_X86_SHUFFLE_HALVES, 0x31}};
static const shuffle zips[2] = {{NP_X86_ZIP_LOW, 0}, {NP_X86_ZIP_HIGH, 0}};
static const shuffle unzips[2] = {{NP_X86_SHUFFLE_LANES, 0x88}, {NP_X86_SHUFFLE_LANES, 0xDD}};

/* Makes two vectors of each two: from neighbours to ones half the count apart, or the reverse. */
static void shuffle_pairs(np_jit_graph *g, int *vectors, int count, const shuffle both[2],
                          bool from_neighbours)
{
    int given[NP_MAX_CHANNELS];
    memcpy(given, vectors, (size_t)count * sizeof *vectors);
    for (int pair = 0; pair < count / 2; pair++) {
        const int neighbours[2] = {2 * pair, 2 * pair + 1};
        const int apart[2] = {pair, pair + count / 2};
        const int *from = from_neighbours ? neighbours : apart;
        const int *to = from_neighbours ? apart : neighbours;
        for (int k = 0; k < 2; k++) {
            vectors[to[k]] =
                NP_NODE(g, both[k].op, {given[from[0]], given[from[1]]}, both[k].immediate);
        }
    }
}

void np_jit_interleave(np_jit_graph *g, int *vectors, int count)
{
    if (np_jit_is_wide(g)) {
        shuffle_wide(g, vectors, count, true);
    } else if (count == 3) {
        permute_three(g, vectors, true);
        blend_three(g, vectors);
    } else {
        for (int round = 0; round < count / 2; round++) {
            shuffle_pairs(g, vectors, count, zips, false);
        }
        shuffle_pairs(g, vectors, count, halves, true);
    }
}

void np_jit_deinterleave(np_jit_graph *g, int *vectors, int count)
{
    if (np_jit_is_wide(g)) {
        shuffle_wide(g, vectors, count, false);
    } else if (count == 3) {
        blend_three(g, vectors);
        permute_three(g, vectors, false);
    } else {
        shuffle_pairs(g, vectors, count, halves, false);
        for (int round = 0; round < count / 2; round++) {
            shuffle_pairs(g, vectors, count, unzips, true);
        }
    }
}
