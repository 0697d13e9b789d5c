#include "ir/conv.h"
#include "backends/cpu/contraction/sweep.h"
#include "backends/cpu/contraction/winograd.h"

/* Channels that lie apart cost a cache line each. Up to these sizes that is cheaper than a copy. */
#define FEW_CHANNELS 4
#define FEW_ELEMENTS 4096

static void describe_depthwise(np_sweep *sweep, np_weight_layout *layout, int64_t channels)
{
    sweep->name = "depthwise";
    sweep->columns = channels;
    sweep->depth = layout->depth = (np_extent){1, 0};
    layout->columns = (np_extent){channels, layout->taps.count};
}

static void describe_groups(np_sweep *sweep, np_weight_layout *layout,
                            const np_conv_details *details)
{
    int last = sweep->source->rank - 1;
    int64_t groups = details->groups, channel_step = sweep->source->strides[last];
    int64_t depth = sweep->source->shape[last] / groups, taps = layout->taps.count;
    int64_t columns = sweep->stage->result.shape[last] / groups;
    sweep->name = details->transposed ? "conv_transpose" : "conv";
    sweep->columns = sweep->bias_group_step = columns;
    sweep->depth = (np_extent){depth, channel_step};
    sweep->source_groups = (np_stack){1, {{groups, depth * channel_step}}};
    sweep->result_groups = (np_stack){1, {{groups, columns}}};
    layout->stack = (np_stack){1, {{groups, depth * columns * taps}}};
    layout->depth = (np_extent){depth, details->transposed ? columns * taps : taps};
    layout->columns = (np_extent){columns, details->transposed ? taps : depth * taps};
}

static void compile(np_sink *sink, const np_stage *stage)
{
    const np_conv_details *details = stage->details;
    if (details->winograd_side) {
        np_winograd_add(sink, stage);
        return;
    }
    np_sweep sweep = {.stage = stage,
                      .source = &stage->operands[0],
                      .bias = stage->operand_count > 2 ? &stage->operands[2] : NULL,
                      .rank = stage->result.rank - 1};
    np_window_axes(sink, stage, &details->window, details->transposed, sweep.axes);
    np_weight_layout layout = {.taps = {1, 1}};
    for (int i = 0; i < details->window.rank; i++) {
        layout.taps.count *= details->window.axes[i].size;
    }
    int64_t outputs = stage->result.shape[sweep.rank];
    bool depthwise = np_conv_is_depthwise(details, sweep.source->shape[sweep.rank], outputs);
    if (depthwise) {
        describe_depthwise(&sweep, &layout, outputs);
    } else {
        describe_groups(&sweep, &layout, details);
    }
    sweep.code =
        np_block_code_for(np_contraction_for(sink, sweep.columns),
                          depthwise ? NK_BLOCK_DEPTHWISE : NK_BLOCK_PRODUCT, stage->result.type);
    sweep.weights =
        np_weights_prepare(sink, sweep.code.family, &stage->operands[1], &layout, false);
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
    const np_conv_details *details = primitive->details;
    return !details->winograd_side &&
           !np_conv_is_depthwise(details, channels, primitive->shape.dims[last].code) &&
           (channels <= FEW_CHANNELS || np_access_count(access) <= FEW_ELEMENTS);
}

const np_cpu_primitive np_cpu_conv = {compile, takes_strides};
