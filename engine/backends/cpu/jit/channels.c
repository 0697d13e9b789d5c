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

/* Within each 128 bits: lanes i and j of a, then lanes k and l of b. */
static int take(np_jit_graph *g, int a, int i, int j, int b, int k, int l)
{
    return NP_NODE(g, NP_X86_SHUFFLE_LANES, {a, b}, i | j << 2 | k << 4 | l << 6);
}

static int join_halves(np_jit_graph *g, int a, int low, int b, int high)
{
    if (low == 0 && high == 1) {
        return NP_NODE(g, NP_X86_BLEND_BY_BITS, {a, b}, 0xF0);
    }
    return NP_NODE(g, NP_X86_SHUFFLE_HALVES, {a, b}, low | (2 + high) << 4);
}

/* Each 128 bits get four whole pixels, since shuffles that stay within them are quickest. */
static void deinterleave_three(np_jit_graph *g, int *v)
{
    int xyzx = join_halves(g, v[0], 0, v[1], 1);
    int yzxy = join_halves(g, v[0], 1, v[2], 0);
    int zxyz = join_halves(g, v[1], 0, v[2], 1);
    int early_yz = take(g, xyzx, 1, 2, yzxy, 0, 1);
    int late_xy = take(g, yzxy, 2, 3, zxyz, 1, 2);
    v[0] = take(g, xyzx, 0, 3, late_xy, 0, 2);
    v[1] = take(g, early_yz, 0, 2, late_xy, 1, 3);
    v[2] = take(g, early_yz, 1, 3, zxyz, 0, 3);
}

static void interleave_three(np_jit_graph *g, int *v)
{
    int xxyy = take(g, v[0], 0, 2, v[1], 0, 2);
    int yyzz = take(g, v[1], 1, 3, v[2], 1, 3);
    int zzxx = take(g, v[2], 0, 2, v[0], 1, 3);
    int xyzx = take(g, xxyy, 0, 2, zzxx, 0, 2);
    int yzxy = take(g, yyzz, 0, 2, xxyy, 1, 3);
    int zxyz = take(g, zzxx, 1, 3, yyzz, 1, 3);
    v[0] = join_halves(g, xyzx, 0, yzxy, 0);
    v[1] = join_halves(g, zxyz, 0, xyzx, 1);
    v[2] = join_halves(g, yzxy, 1, zxyz, 1);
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
        interleave_three(g, vectors);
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
        deinterleave_three(g, vectors);
    } else {
        shuffle_pairs(g, vectors, count, halves, false);
        for (int round = 0; round < count / 2; round++) {
            shuffle_pairs(g, vectors, count, unzips, true);
        }
    }
}
