/* Top-k by rank: each key counts those that come before it, from its neighbours outwards, and gives
 * up at k. Most keys do so within a few steps, even in a line that is sorted. */
#include "backends/gpu/primitives.h"

enum { LONGEST = 1 << 16 };

static const char *refusal(const np_device *device, np_builder *b, const np_value *value)
{
    (void)device;
    return np_dim_range(b, value->operands[0]->shape.dims[1]).high > LONGEST
               ? "it ranks at most 65536 values at a time"
               : NULL;
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_access *keys = stage->operands;
    np_kernel k = np_kernel_begin(sink);
    np_kernel_read(&k, "keys", keys);
    np_kernel_write(&k, "result", &stage->result);
    NP_KERNEL_NUMBERS(&k, "count length inner wanted", np_access_count(keys), keys->shape[1],
                      keys->shape[2], stage->result.shape[1]);
    np_kernel_line(
        &k, "if (ITEM >= count) return;\n"
            "const index own = ITEM / inner %% length, after = length - 1 - own;\n"
            "index rank = 0;\n"
            "for (index d = 1; d <= MOST(own, after) && rank < wanted; d++)\n"
            "rank += (d <= own && keys[ITEM - d * inner] >= keys[ITEM]) + "
            "(d <= after && keys[ITEM + d * inner] > keys[ITEM]);\n"
            "if (rank < wanted) "
            "result[(ITEM / inner / length * wanted + rank) * inner + ITEM %% inner] = own;");
    np_kernel_finish(&k, "top_k", np_ceil_div(np_access_count(keys), k.threads));
}

const np_gpu_primitive np_gpu_top_k = {compile, refusal};
