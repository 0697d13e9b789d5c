#include "ir/pool.h"
#include "backends/cpu/contraction/sweep.h"

static void compile(np_sink *sink, const np_stage *stage)
{
    static const struct {
        nk_block_kind kind;
        const char *name;
    } poolings[] = {
        [NP_POOL_AVERAGE] = {NK_BLOCK_AVERAGE, "average_pool"},
        [NP_POOL_PADDED_AVERAGE] = {NK_BLOCK_AVERAGE, "average_pool"},
        [NP_POOL_MAX] = {NK_BLOCK_MAX, "max_pool"},
        [NP_POOL_ARGMAX] = {NK_BLOCK_ARGMAX, "max_pool_indices"},
    };
    const np_pool_details *details = stage->details;
    int last = stage->result.rank - 1;
    np_sweep sweep = {.name = poolings[details->pooling].name,
                      .code = np_block_code_for(np_contraction_for(sink, stage->result.shape[last]),
                                                poolings[details->pooling].kind,
                                                stage->operands[0].type),
                      .stage = stage,
                      .source = &stage->operands[0],

                      .rank = last,
                      .columns = stage->result.shape[last],
                      .depth = {1, 0},
                      .averages_padding = details->pooling == NP_POOL_PADDED_AVERAGE};
    np_window_axes(sink, stage, &details->window, false, sweep.axes);
    np_sweep_add(sink, &sweep);
}

/* The kernels give positions as offsets, so those need a row-major operand. */
static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    (void)operand;
    const np_pool_details *details = primitive->details;
    int last = access->rank - 1;
    return details->pooling != NP_POOL_ARGMAX &&
           (access->shape[last] == 1 || access->strides[last] == 1);
}

const np_cpu_primitive np_cpu_pool = {compile, takes_strides};
