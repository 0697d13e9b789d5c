#include "ir/conv.h"
#include "backends/cpu/contraction/sweep.h"

/* Channels that lie apart cost a cache line each. Up to these sizes that is cheaper than a copy. */
#define FEW_CHANNELS 4
#define FEW_ELEMENTS 4096

static bool is_depthwise(const np_conv_details *details, int64_t inputs, int64_t outputs)
{
    return details->groups == inputs && details->groups == outputs;
}

static void describe_depthwise(np_sweep *sweep, int64_t taps, int64_t channels)
{
    sweep->name = "depthwise";
    sweep->kind = NK_BLOCK_DEPTHWISE;
    sweep->columns = channels;
    sweep->depth = sweep->layout.depth = (np_extent){1, 0};
    sweep->layout.columns = (np_extent){channels, taps};
}

static void describe_groups(np_sweep *sweep, const np_conv_details *details, int64_t taps)
{
    int last = sweep->source->rank - 1;
    int64_t groups = details->groups, channel_step = sweep->source->strides[last];
    int64_t depth = sweep->source->shape[last] / groups;
    int64_t columns = sweep->result->shape[last] / groups;
    sweep->name = details->transposed ? "conv_transpose" : "conv";
    sweep->kind = NK_BLOCK_PRODUCT;
    sweep->columns = sweep->bias_group_step = columns;
    sweep->depth = (np_extent){depth, channel_step};
    sweep->source_groups = (np_stack){1, {{groups, depth * channel_step}}};
    sweep->result_groups = (np_stack){1, {{groups, columns}}};
    sweep->layout.stack = (np_stack){1, {{groups, depth * columns * taps}}};
    sweep->layout.depth = (np_extent){depth, details->transposed ? columns * taps : taps};
    sweep->layout.columns = (np_extent){columns, details->transposed ? taps : depth * taps};
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_conv_details *details = stage->details;
    np_sweep sweep = {.source = &stage->operands[0],
                      .weights = &stage->operands[1],
                      .bias = stage->operand_count > 2 ? &stage->operands[2] : NULL,
                      .result = &stage->result,
                      .rank = stage->result.rank - 1};
    np_window_axes(sink, stage, &details->window, details->transposed, sweep.axes);
    int64_t taps = 1, outputs = stage->result.shape[sweep.rank];
    for (int i = 0; i < details->window.rank; i++) {
        taps *= details->window.axes[i].size;
    }
    sweep.layout.taps = (np_extent){taps, 1};
    if (is_depthwise(details, sweep.source->shape[sweep.rank], outputs)) {
        describe_depthwise(&sweep, taps, outputs);
    } else {
        describe_groups(&sweep, details, taps);
    }
    np_sweep_add(sink, &sweep);
}

static bool takes_strides(const np_value *primitive, int operand, const np_access *access)
{
    if (operand != 0) {
        return false;
    }
    int last = access->rank - 1;
    int64_t channels = access->shape[last];
    if (channels == 1 || access->strides[last] == 1) {
        return true;
    }
    return !is_depthwise(primitive->details, channels, primitive->shape.dims[last].code) &&
           (channels <= FEW_CHANNELS || np_access_count(access) <= FEW_ELEMENTS);
}

const np_cpu_primitive np_cpu_conv = {compile, takes_strides};
